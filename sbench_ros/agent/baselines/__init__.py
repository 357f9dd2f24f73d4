"""Agents to compare with: the rule-based reference, OpenRAL, and an external node."""
