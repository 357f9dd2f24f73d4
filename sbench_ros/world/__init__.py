"""The simulated house: its plan, its models, its physics and what can be perceived of it."""
