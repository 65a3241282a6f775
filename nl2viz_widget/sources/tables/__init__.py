"""Frames, Arrow tables and Parquet files, as tables that the local engine can read."""
