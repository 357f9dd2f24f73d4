"""The commands' flags. Each imports what it needs late, so that `--help` is quick."""
