"""A network's state, its tools, metrics and layouts, and what is drawn."""
