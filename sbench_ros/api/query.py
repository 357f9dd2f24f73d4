"""One stored query: its prompts, its memory and its frames, each read when it is first used."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import PIL.Image
from zstandard import ZstdError

from sbench_ros.core import topics
from sbench_ros.core.errors import InputError
from sbench_ros.scoring.row import Row
from sbench_ros.storage.frames import FrameStore
from sbench_ros.storage.recording import read_recording
from sbench_ros.storage.stored_run import StoredRun, id_of, result_of
from sbench_ros.storage.unit_folder import UnitFolder, parts_of


@dataclass(frozen=True)
class Frame:
    """A camera's frame, or a picture in a prompt. A notebook displays it."""

    caption: str
    jpeg: bytes = field(repr=False)

    @property
    def image(self) -> PIL.Image.Image:
        return PIL.Image.open(io.BytesIO(self.jpeg))

    def _repr_jpeg_(self) -> bytes:
        return self.jpeg


@dataclass(frozen=True)
class ObservedFrame(Frame):
    """A frame of an observation. `step` is the simulator's."""

    camera: str
    room: str
    step: int


@dataclass(frozen=True)
class Prompt:
    """One request to the model, and its reply.

    `parts` are the texts and pictures of the user message, and `call` is its line of calls.jsonl.
    """

    role: str
    system: str = field(repr=False)
    parts: tuple[str | Frame, ...] = field(repr=False)
    reply: Any
    call: Mapping[str, Any] = field(repr=False)

    @property
    def text(self) -> str:
        """The user message, with each picture's caption in its place."""
        return "\n".join(p if isinstance(p, str) else p.caption for p in self.parts)


class Query:
    """A row's query and its context. Raises `InputError` for a part that is absent or damaged."""

    def __init__(self, run: StoredRun, row: Row) -> None:
        self._run, self._row = run, row
        self._query, self._context = run.query_folder(row), run.context_folder(row)

    @property
    def row(self) -> dict[str, Any]:
        """The whole row, as in results.jsonl."""
        return self._row.model_dump(mode="json")

    @cached_property
    def prompts(self) -> list[Prompt]:
        """The query's model calls, in order."""
        return self._prompts(self._query)

    @cached_property
    def context_prompts(self) -> list[Prompt]:
        """The calls that wrote memory during the context."""
        return self._prompts(self._context)

    @cached_property
    def memory(self) -> dict[str, bytes]:
        """The files of the memory with which the query began, by name."""
        return self._memory(self._context)

    @cached_property
    def final_memory(self) -> dict[str, bytes]:
        """The files of the memory when the query had ended."""
        return self._memory(self._query)

    @cached_property
    def frames(self) -> list[ObservedFrame]:
        """What the cameras saw during the query."""
        return self._frames(self._query)

    @cached_property
    def context_frames(self) -> list[ObservedFrame]:
        """What the cameras saw during the context."""
        return self._frames(self._context)

    def __repr__(self) -> str:
        return f"<Query {id_of(self._row)} of {self._run.path}: {result_of(self._row)}>"

    @contextmanager
    def _reading(self, unit: Path) -> Iterator[UnitFolder]:
        if not unit.exists():
            cause = f"it ended in error: {self._row.error}" if self._row.error else "it is absent"
            raise InputError(f"{unit} cannot be read, as {cause}")
        if damage := self._run.damage(unit, frames=False):
            raise InputError(damage)
        try:
            yield UnitFolder(unit)
        except (OSError, ValueError, ZstdError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise InputError(f"{unit} cannot be read: {cause}") from None

    def _prompts(self, unit: Path) -> list[Prompt]:
        store, pictures = FrameStore(unit), dict[str, bytes]()

        def part(stored: Any) -> str | Frame:
            if not (isinstance(stored, dict) and "sha256" in stored):
                return str(stored)
            if (digest := stored["sha256"]) not in pictures:
                own = unit / "images" / f"{digest}.jpg"  # Where runs of format 1 have it.
                pictures[digest] = own.read_bytes() if own.is_file() else store.read(digest)
            return Frame(stored.get("caption", ""), pictures[digest])

        def prompt(call: Mapping[str, Any]) -> Prompt:
            # An external agent's request may have any shape.
            request = call["request"] if isinstance(call["request"], dict) else {}
            parts = tuple(map(part, parts_of(request)))
            return Prompt(call["role"], request.get("system", ""), parts, call["reply"], call)

        with self._reading(unit) as folder:
            return [prompt(call) for call in folder.read_calls()]

    def _memory(self, unit: Path) -> dict[str, bytes]:
        with self._reading(unit) as folder:
            return {file.name: file.data for file in folder.read_memory()}

    def _frames(self, unit: Path) -> list[ObservedFrame]:
        with self._reading(unit) as folder:
            if self._row.success and not folder.bag.exists():
                raise InputError(f"{folder.bag} was not kept, as with `bags: failed`")
            recording = read_recording(folder.bag, [topics.OBSERVATION])
        if recording.damage:
            raise InputError(recording.damage)
        return [
            ObservedFrame(f"{seen.room}, {f.camera}", f.jpeg, f.camera, seen.room, seen.step)
            for seen in recording.of(topics.OBSERVATION)
            for f in seen.frames
        ]
