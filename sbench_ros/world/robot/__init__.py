"""The simulated robot: its parts, cameras, transforms and action chunks."""
