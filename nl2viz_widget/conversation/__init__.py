"""Turns, history and the store."""
