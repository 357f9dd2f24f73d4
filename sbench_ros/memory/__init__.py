"""The arms: one way of remembering a file."""
