"""The ideal solver, and the controls that are made from it."""
