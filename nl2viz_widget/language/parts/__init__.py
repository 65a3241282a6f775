"""The grey line as parts, each with a menu of the readings that differ in that part alone."""
