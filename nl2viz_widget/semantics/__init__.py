"""What the columns mean, from their names, types and values."""
