"""player-N.json: how far a player has come in an episode, so that a restart loses nothing."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sbench_ros.agent.turn import Action
from sbench_ros.core.files import read_record, read_text, write_atomically


class Progress(BaseModel):
    """`step` is the context's step that was shown last. `query` is the last that was begun."""

    format: Literal[1] = 1
    episode: str = ""
    step: int = 0
    query: str = ""
    actions: tuple[Action, ...] = ()


def read_progress(path: Path) -> Progress:
    """Raises `InputError`."""
    return read_record(Progress, read_text(path), str(path)) if path.exists() else Progress()


def write_progress(path: Path, progress: Progress) -> None:
    write_atomically(path, f"{progress.model_dump_json()}\n".encode())
