"""The model pipeline, one step a file."""
