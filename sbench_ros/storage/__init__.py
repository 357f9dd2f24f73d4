"""The run folder on disk: its manifest, units, bags and rows."""
