"""A run: its settings, its folder, the graph that does the work, and the bags."""
