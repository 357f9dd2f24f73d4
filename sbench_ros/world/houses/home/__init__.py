"""Generates homes: houses with a floor plan in two dimensions, which look lived in."""
