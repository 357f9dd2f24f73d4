"""The generators: one file for each family of tasks, found by entry point."""
