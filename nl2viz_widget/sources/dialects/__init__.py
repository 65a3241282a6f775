"""SQL for each engine, with the meaning that it has in DuckDB."""
