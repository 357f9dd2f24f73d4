"""Carries out a run: plans its units, starts graphs, and hands the units to them."""
