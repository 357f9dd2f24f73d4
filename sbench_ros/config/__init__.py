"""A run's settings, and what follows from them: the node table and the environment."""
