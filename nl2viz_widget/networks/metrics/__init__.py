"""Measures of nodes, with networkx's values and normalisation."""
