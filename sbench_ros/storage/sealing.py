"""Turns a unit that has ended into its stored form, and a stored one into a whole copy."""

import shutil
from pathlib import Path

from sbench_ros.episodes.unit import Unit
from sbench_ros.storage.bag import STORAGE, copy_bag
from sbench_ros.storage.checksums import read_checksums, write_checksums
from sbench_ros.storage.frames import FrameStore
from sbench_ros.storage.memory_files import FOLDER, keep_only_changes
from sbench_ros.storage.unit_folder import CALLS, UnitFolder


def seal(folder: UnitFolder, unit: Unit, run: Path) -> None:
    """Move a unit's frames to its run, compress the rest, and record its checksums."""
    if unit.query:
        keep_only_changes(folder.path, run / unit.context_path)
    folder.recording.unlink(missing_ok=True)
    folder.compress_calls()
    write_checksums(folder.path, unit.path, FrameStore(run).take_from(folder.path))


def copy_unit(folder: Path, run: Path, place: str) -> None:
    """Copy a stored unit, with its frames, to its place in another run."""
    checksums, source, target = read_checksums(folder), FrameStore(folder), FrameStore(run)
    shutil.copytree(folder, run / place)
    for digest in checksums.frames if checksums else ():
        target.write(source.read(digest))


def export_unit(unit: UnitFolder, out: Path) -> None:
    """Write a copy that needs no other folder. Raises `OSError`, or `EOFError` for a bad bag."""
    (out / FOLDER).mkdir(parents=True)
    for file in unit.read_memory():
        (out / FOLDER / Path(file.name).name).write_bytes(file.data)
    for path in (unit.snapshot, unit.verdict):
        shutil.copy(path, out)
    if (unit.bag / STORAGE).exists():
        copy_bag(unit.bag, UnitFolder(out).bag)
    if any(unit.call_lines()):
        with (out / CALLS).open("wb") as calls:
            calls.writelines(unit.call_lines())
    if (unit.path / "images").is_dir():
        shutil.copytree(unit.path / "images", out / "images")
    elif checksums := read_checksums(unit.path):
        store = FrameStore(unit.path)
        for digest in unit.pictures().intersection(checksums.frames):
            (out / "images").mkdir(exist_ok=True)
            (out / "images" / f"{digest}.jpg").write_bytes(store.read(digest))
