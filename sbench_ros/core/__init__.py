"""Plain types that the world side and the agent side share."""
