"""A unit's bag as plain data, decoded without ROS from the schemas that it carries."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import ValidationError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from sbench_ros.core import topics
from sbench_ros.core.dialogue import Event, Tick
from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import Frame, LogEntry, Observation, Point, Pose
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.trace import Trace
from sbench_ros.scoring.trace_builder import HEARD, add_message
from sbench_ros.storage.bag import Bag, BagTopic, load_bag

SCORED = (*HEARD, topics.AUDIT)  # The topics that `Recording.trace` needs.

_PLAIN: dict[str, type] = HEARD | {
    topics.GLIMPSE: Observation,
    topics.TICK: Tick,
    topics.EVENT: Event,
    topics.LOG: LogEntry,
}
_SPECIAL: dict[Any, Callable[[Any], Any]] = {
    Pose: lambda p: Pose(
        p.position.x, p.position.y, 2 * math.atan2(p.orientation.z, p.orientation.w)
    ),
    Point: lambda point: (point.x, point.y, point.z),
    Frame: lambda image: Frame(image.header.frame_id, bytes(image.data)),
}


class BagError(InputError):
    """A bag lacks what was asked of it. The text names the bag."""


@dataclass(frozen=True)
class BagMessage:
    """A decoded message. `value` is the dataclass of its name, or an object with its fields."""

    topic: str
    time_ns: int  # Simulated. Step 0 is at 1 s.
    value: Any


@dataclass(frozen=True)
class Recording:
    """A bag's decoded messages in order of arrival, which is sure only within a topic."""

    path: Path
    messages: tuple[BagMessage, ...]
    damage: str
    """A sentence that names the bag, if the messages may stop early. Otherwise empty."""

    def of(self, topic: str) -> list[Any]:
        return [message.value for message in self.messages if message.topic == topic]

    @cached_property
    def unit(self) -> Unit:
        """The unit that was recorded, from the bag's brief. Raises `BagError`."""
        if not (briefs := self.of(topics.BRIEF)):
            raise BagError(self.damage or f"{self.path} has no {topics.BRIEF}")
        try:
            return Unit.model_validate_json(briefs[0].unit_json)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{topics.BRIEF}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
            raise BagError(f"{self.path}: this release cannot read its {cause}") from None

    @cached_property
    def trace(self) -> Trace:
        """The trace as the scorer had it, if the topics in `SCORED` were read."""
        trace = Trace()
        for message in self.messages:
            if message.topic in HEARD:
                add_message(trace, message.value)
            elif message.topic == topics.AUDIT:
                trace.breaches = tuple(message.value.breaches)
        return trace


def read_recording(bag: Path, wanted: Iterable[str] = SCORED, *, frames: bool = True) -> Recording:
    """Decode these topics and the brief, up to any damage. Raises `BagError` if it is absent.

    Without `frames`, a frame's bytes may be only a reference.
    """
    stored = _load(bag, wanted, frames=frames)
    messages = []
    damage = stored.damage
    for name, time_ns, data in stored.messages:
        try:
            messages.append(BagMessage(name, time_ns, _decoder(stored.topics[name])(data)))
        except Exception:  # Generated code meets bad bytes with errors of any kind.
            damage = f"is corrupt at a message on {name}"
            break
    return Recording(bag, tuple(messages), damage and f"{bag} {damage}")


class LazyMessages:
    """A topic's messages, each decoded when it is asked for. That raises `BagError`."""

    def __init__(self, bag: Path, topic: BagTopic | None, raw: Sequence[tuple[int, bytes]]) -> None:
        self._bag, self._topic, self._raw = bag, topic, raw
        self._decoded: dict[int, BagMessage] = {}

    def __len__(self) -> int:
        return len(self._raw)

    def __getitem__(self, index: int) -> BagMessage:
        if index not in self._decoded:
            self._decoded[index] = self._decode(*self._raw[index])
        return self._decoded[index]

    def values(self) -> Iterator[Any]:
        """Each message's value in turn. None is kept, so a long bag takes little memory."""
        return (self._decode(time_ns, data).value for time_ns, data in self._raw)

    def _decode(self, time_ns: int, data: bytes) -> BagMessage:
        assert self._topic
        try:
            return BagMessage(self._topic.name, time_ns, _decoder(self._topic)(data))
        except Exception:  # As in `read_recording`.
            raise BagError(f"{self._bag} is corrupt at a message on {self._topic.name}") from None


def read_lazily(bag: Path, wanted: Sequence[str]) -> tuple[Recording, dict[str, LazyMessages]]:
    """A long bag's brief, and these topics undecoded. Raises `BagError` if it is absent.

    A frame's bytes may be only a reference.
    """
    stored = _load(bag, wanted, frames=False)
    raw: dict[str, list[tuple[int, bytes]]] = {name: [] for name in (*wanted, topics.BRIEF)}
    for name, time_ns, data in stored.messages:
        raw[name].append((time_ns, data))
    lazy = {name: LazyMessages(bag, stored.topics.get(name), each) for name, each in raw.items()}
    briefs = lazy.pop(topics.BRIEF)
    damage = stored.damage and f"{bag} {stored.damage}"
    return Recording(bag, (briefs[0],) if briefs else (), damage), lazy


def _load(bag: Path, wanted: Iterable[str], *, frames: bool) -> Bag:
    try:
        return load_bag(bag, {*wanted, topics.BRIEF}, frames=frames)
    except OSError as error:
        raise BagError(f"{bag} cannot be read: {error.strerror}") from None


@cache
def _decoder(topic: BagTopic) -> Callable[[bytes], Any]:
    """Build a topic's decoder, with its own type store since releases may differ on a type."""
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(topic.definition, topic.type_name))
    read = _reader(_PLAIN.get(topic.name))
    return lambda data: read(store.deserialize_cdr(data, topic.type_name))


@cache
def _reader(hint: Any) -> Callable[[Any], Any]:
    """Build the converter from a decoded message to the plain type that has its fields."""
    if hint in _SPECIAL:
        return _SPECIAL[hint]
    if get_origin(hint) is tuple:
        read = _reader(get_args(hint)[0])
        return lambda values: tuple(map(read, values))
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint)
        readers = [(field.name, _reader(hints[field.name])) for field in fields(hint)]
        # A field that an earlier release's message lacks keeps its default.
        return lambda message: hint(
            **{n: read(getattr(message, n)) for n, read in readers if hasattr(message, n)}
        )
    return lambda value: value
