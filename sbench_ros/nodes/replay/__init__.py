"""Nodes that play a bag back, or simulate a recorded query again."""
