"""Checks a suite against the benchmark's axioms, with an ideal solver and its controls."""
