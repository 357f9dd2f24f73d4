"""The services and settings that every arm is built with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from sbench_ros.core.model import Part
from sbench_ros.core.perception import Perception
from sbench_ros.core.tool import Tool
from sbench_ros.memory.embedder import embed
from sbench_ros.memory.scratch import ScratchFolder

Call = TypeVar("Call", bound=Tool)


class Writer(Protocol):
    """The model in its role as the writer of memory."""

    def __call__(self, system: str, parts: Sequence[Part], tool: type[Call]) -> Call | None:
        """Have the model call the tool. None after two invalid replies."""


@dataclass(frozen=True)
class ArmKit:
    """What every arm is built with. The folder and the server start when they are first used."""

    writer: Writer
    takes_images: bool
    frame_budget: int
    cap: int | None = None  # How many entries to show.
    rooms: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    perception: Perception = "detector"
    embed: Callable[[Sequence[str]], Any] = embed  # It gives a NumPy array.
    scratch_folder: ScratchFolder = field(default_factory=ScratchFolder)
    serve: Callable[[], str] = str

    @property
    def scratch(self) -> Path:
        """A folder of the arm's own, which is saved and copied with the memory."""
        return self.scratch_folder.path

    @property
    def base_url(self) -> str:
        """An OpenAI-compatible address on loopback, for the writer's model and the embedder."""
        return self.serve()
