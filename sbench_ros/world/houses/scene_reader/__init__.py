"""Reads any scene in MolmoSpaces' format into a layout."""
