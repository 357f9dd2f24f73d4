"""Finds the files that are installed beside the package."""

from functools import cache
from pathlib import Path


@cache
def share_folder() -> Path:
    """The folder with config/ and examples/: the checkout, or share/ of the install prefix."""
    package = Path(__file__).resolve().parents[1]
    installed = (parent / "share" / "sbench_ros" for parent in package.parents)
    for folder in (package.parent, *installed):
        if (folder / "config" / "default.yaml").is_file() and (folder / "package.xml").is_file():
            return folder
    raise FileNotFoundError(f"share/sbench_ros is not installed in any folder above {package}")
