"""The agent side: ticks, the planner, its tools, and the models that decide."""
