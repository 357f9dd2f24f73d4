"""`sbench memory show`."""

import tempfile
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.core.escaping import visible
from sbench_ros.memory.display import show
from sbench_ros.storage.memory_files import CHANGES, FOLDER, FRAME_INDEX, read_memory


def show_memory(path: Path) -> int:
    unit = path.parent if path.name in (FOLDER, CHANGES) else path
    is_packed = any((unit / name).exists() for name in (CHANGES, FRAME_INDEX))
    # In one piece, so that nothing is printed unless all of it can be read.
    print("\n".join(visible(x).rstrip() for x in (_unpacked(unit) if is_packed else show(path))))
    return 0


def _unpacked(unit: Path) -> list[str]:
    """Display a memory that is stored as changes, or that has frames in its run."""
    try:
        files = list(read_memory(unit))
    except OSError as error:
        raise InputError(f"the memory of {unit} cannot be read: {error.strerror}") from None
    with tempfile.TemporaryDirectory(prefix="sbench") as folder:
        for file in files:
            Path(folder, Path(file.name).name).write_bytes(file.data)
        return [line.replace(folder, str(unit / FOLDER)) for line in show(Path(folder))]
