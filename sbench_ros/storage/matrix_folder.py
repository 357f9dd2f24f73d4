"""A matrix folder: one run folder for each model and planner, and matrix.json, which lists them."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from sbench_ros.core.files import read_record, read_text, write_atomically

MATRIX = "matrix.json"

_LONGEST_NAME = 80
_MOST_NAMED = 12


class _MatrixIndex(BaseModel):
    """The contents of matrix.json: how many rows each cell is to have, by its folder's name."""

    format: Literal[1] = 1
    cells: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], NonNegativeInt]


def is_matrix(folder: Path) -> bool:
    return (folder / MATRIX).is_file()


def read_cells(folder: Path) -> dict[Path, int]:
    """Each cell's folder, which need not exist yet, with its planned rows. Raises `InputError`."""
    path = folder / MATRIX
    cells = read_record(_MatrixIndex, read_text(path), str(path)).cells
    return {folder / name: rows for name, rows in cells.items()}


def write_cells(folder: Path, cells: Mapping[Path, int]) -> None:
    index = _MatrixIndex(cells={path.name: rows for path, rows in cells.items()})
    write_atomically(folder / MATRIX, f"{index.model_dump_json(indent=2)}\n".encode())


def cell_name(model: str, planner: str) -> str:
    """A cell's folder name. A hash keeps apart the models whose names had to be changed."""
    plain = re.sub(r"[^\w.-]+", "-", model, flags=re.ASCII).strip(".-")[:_LONGEST_NAME]
    if plain != model:
        digest = hashlib.sha256(model.encode(errors="replace")).hexdigest()[:6]
        plain = f"{plain}-{digest}".lstrip("-")
    return f"{plain}_{planner}"


def why_not_a_run(folder: Path) -> str:
    """The message for a command that takes one run, and was given a matrix."""
    cells = [str(cell) for cell in read_cells(folder) if cell.exists()]
    if not cells:
        return f"{folder} is a matrix, and none of its runs has started"
    more = [f"and {len(cells) - _MOST_NAMED} more"] if len(cells) > _MOST_NAMED else []
    heading = f"{folder} is a matrix, and not one run. Give one of its sub-folders:"
    return "\n  ".join([heading, *cells[:_MOST_NAMED], *more])
