"""Verifies, films or forks a stored run."""
