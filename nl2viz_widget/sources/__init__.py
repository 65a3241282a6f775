"""Frames, files, databases and Spark behind one Source and one SQL guard."""
