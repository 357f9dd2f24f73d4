"""A folder of output that appears only when it is whole, and replaces nothing."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.episodes.suite_writer import require_empty


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """Yield a draft to fill, which then becomes `out`. That must be absent or an empty folder.

    Raises `InputError` if it is neither, and `OSError` if it cannot be written.
    """
    require_empty(out)
    place = out.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    # A folder that exists may be a mount point or the working folder, so it is filled and kept.
    holder = place if place.exists() else place.parent
    with tempfile.TemporaryDirectory(prefix=".export", dir=holder) as private:
        (draft := Path(private, "draft")).mkdir()  # It gets the user's own permissions.
        yield draft
        if not place.exists():
            draft.rename(place)
            return
        entries = sorted(draft.iterdir())
        if taken := [entry.name for entry in entries if (place / entry.name).exists()]:
            raise InputError(f"{out / taken[0]} has appeared meanwhile, so nothing was written")
        for entry in entries:
            shutil.move(entry, place)
