"""Pictures, files and code made from a chart or a network."""
