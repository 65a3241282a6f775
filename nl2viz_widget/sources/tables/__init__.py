"""Frames and files, as tables that the local engine can read."""
