"""Print the entry points of a pyproject.toml in the format of entry_points.txt."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["project"]
for group, entries in project["entry-points"].items():
    print(f"[{group}]")
    for name, target in entries.items():
        print(f"{name} = {target}")
