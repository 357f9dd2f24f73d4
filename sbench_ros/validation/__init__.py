"""Checks a suite against the benchmark's axioms, from its scripts and from three runs of it."""
