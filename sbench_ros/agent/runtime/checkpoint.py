"""The snapshot that a restarted reasoner loads. It holds only what the reasoner already knew."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.graph_interface import SkillGoal
from sbench_ros.agent.runtime.tick_scheduler import TickCause
from sbench_ros.core.dialogue import Answer
from sbench_ros.core.files import write_atomically

_FORMAT = 1


class CheckpointError(Exception):
    """The reasoner cannot take up its query, so the unit must be run again."""


@dataclass(frozen=True)
class UnitAssignment:
    """All that a reset tells the reasoner, but for its memory."""

    epoch: int
    arm: str
    repeat: int
    house: HouseInfo


@dataclass
class RequestProgress:
    """How far the reasoner has come with its latest request."""

    request: int = 0  # The index of the observation that came with it.
    goal: SkillGoal | None = None
    answer: Answer | None = None


class Checkpoint(BaseModel):
    """A reasoner's state. An alias is the field's name in the stored format."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    assignment: UnitAssignment
    time_ns: int
    perceived: int
    course: RequestProgress
    causes: tuple[TickCause, ...]
    session: Annotated[dict[str, Any], Field(alias="mind")]


class CheckpointFile:
    """Reads and writes the checkpoint, in a folder that it owns."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "reasoner.json"

    def write(self, checkpoint: Checkpoint) -> None:
        state = checkpoint.model_dump()
        text = json.dumps({"format": _FORMAT, "sha256": _digest(state), "state": state})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, text.encode())

    def read(self) -> Checkpoint:
        try:
            data = json.loads(self.path.read_bytes())
            if data["format"] != _FORMAT:
                cause = f"this release reads snapshots of format {_FORMAT}, not {data['format']}"
                raise CheckpointError(f"{self.path}: {cause}")
            if data["sha256"] != _digest(data["state"]):
                raise ValueError("its checksum is wrong")
            return Checkpoint.model_validate(data["state"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise self.damaged(error) from None

    def damaged(self, error: Exception) -> CheckpointError:
        return CheckpointError(f"{self.path} is damaged: {' '.join(str(error).split())[:200]}")

    def remove(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)
        with suppress(OSError):
            self.path.parents[1].rmdir()


def _digest(state: object) -> str:
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()
