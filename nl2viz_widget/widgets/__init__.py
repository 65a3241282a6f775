"""The Jupyter widgets and their transport."""
