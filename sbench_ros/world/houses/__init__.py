"""Houses: their layouts, generated plans, 3D models, and the reader of scene files."""
