"""Writes whole copies of stored units, for `ros2 bag`, Foxglove, a script or a colleague."""

from collections.abc import Iterable
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.storage.new_folder import new_folder
from sbench_ros.storage.sealing import export_unit
from sbench_ros.storage.stored_run import StoredRun
from sbench_ros.storage.unit_folder import UnitFolder


def export(run: StoredRun, units: Iterable[Path], out: Path, *, keeps_paths: bool) -> None:
    """Copy units under their paths in the run, or one as `out` itself. Raises `InputError`."""
    try:
        with new_folder(out) as draft:
            for unit in units:
                if damage := run.damage(unit):
                    raise InputError(damage)
                place = unit.relative_to(run.path) if keeps_paths else ""
                export_unit(UnitFolder(unit), draft / place)
    except OSError as error:
        raise InputError(f"--export: {error.filename or out}: {error.strerror}") from None
    except EOFError as error:
        raise InputError(f"--export: {error}") from None
