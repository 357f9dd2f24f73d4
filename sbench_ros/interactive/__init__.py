"""Runs in which a player chooses each query and each action: the base of `gym` and `play`."""
