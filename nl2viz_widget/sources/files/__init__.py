"""Finding files, and reading each format as people save it."""
