"""The planners, which turn a request into tool calls, and the tools that they offer."""
