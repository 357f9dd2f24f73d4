"""Writes what a run recorded as data sets: Parquet for `datasets`, and LeRobot's format."""
