"""Generates lives: long contexts in one house, with queries of every family."""
