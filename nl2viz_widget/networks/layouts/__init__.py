"""Where nodes go. Every layout is seeded, and gives one row of x and y for each node."""
