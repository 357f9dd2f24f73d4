"""Verdicts and statistics: pure functions of what was recorded."""
