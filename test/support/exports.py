"""Reads what `sbench export` writes."""

import pyarrow.parquet as pq
import yaml

INPUTS = ("contexts", "requests", "frames")
TABLES = (*INPUTS, "answers")


def table(folder, name):
    return pq.read_table(folder / f"{name}.parquet").to_pylist()


def card(folder):
    """The data card's front matter, and its text."""
    _, front, text = (folder / "README.md").read_text("utf-8").split("---\n", 2)
    return yaml.safe_load(front), text


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
