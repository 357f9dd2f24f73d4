"""The file in which a running context counts its steps. The director writes it for the runner."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_FILE = "steps-done"
_PLAYED, _SIMULATED = "played", "simulated"


@dataclass(frozen=True)
class StepCount:
    """The prompts that the agent has answered, and whether they come from a recording."""

    done: int
    is_played: bool


def write_step_count(unit: Path, count: StepCount | None) -> None:
    """Write the count, or remove it. It is only for show, so a failure is ignored."""
    with suppress(OSError):
        if count is None:
            (unit / _FILE).unlink(missing_ok=True)
        else:
            (unit / _FILE).write_text(f"{count.done} {_PLAYED if count.is_played else _SIMULATED}")


def read_step_count(unit: Path) -> StepCount | None:
    """None if there is no count, or if it is being written just now."""
    try:
        done, way = (unit / _FILE).read_text().split()
        return StepCount(int(done), way == _PLAYED) if way in (_PLAYED, _SIMULATED) else None
    except (OSError, ValueError):
        return None
