"""`sbench memory show`: what an arm has stored, in a form to read."""

from pathlib import Path

from sbench_ros.core.escaping import visible
from sbench_ros.memory.display import show


def show_memory(path: Path) -> int:
    """Nothing is printed unless all of it can be read."""
    print("\n".join(visible(line).rstrip() for line in show(path)))
    return 0
