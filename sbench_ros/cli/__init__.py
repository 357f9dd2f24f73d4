"""The `sbench` command."""

from sbench_ros.cli._app import main

__all__ = ["main"]
