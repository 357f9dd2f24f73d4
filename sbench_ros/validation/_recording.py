"""What the checks need of a unit's bag, decoded without ROS from the schemas that it carries."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from mcap.reader import make_reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from sbench_ros.contract._dialogue import Prompt
from sbench_ros.contract._errors import InputError
from sbench_ros.contract._perception import Frame, Observation, Point, Pose
from sbench_ros.runs._bag import read_bag
from sbench_ros.skills._account import SkillRecord
from sbench_ros.world._state import WorldState

_TOPICS: dict[str, Any] = {
    "/observation": Observation,
    "/oracle/state": WorldState,
    "/oracle/skill": SkillRecord,
    "/prompt": Prompt,
}
_TYPES = get_typestore(Stores.EMPTY)
_SPECIAL: dict[Any, Callable[[Any], Any]] = {
    Pose: lambda p: Pose(
        p.position.x, p.position.y, 2 * math.atan2(p.orientation.z, p.orientation.w)
    ),
    Point: lambda point: (point.x, point.y, point.z),
    Frame: lambda image: Frame(image.header.frame_id, bytes(image.data)),
}


@dataclass(frozen=True)
class Moment:
    """One observation, and the truth at that time."""

    observation: Observation
    state: WorldState

    def lists(self, name: str) -> bool:
        """Whether the object is in the inventory."""
        item = self.state.object_named.get(name)
        return item is not None and any(i.id == item.id for i in self.observation.inventory)


@dataclass(frozen=True)
class Recording:
    """One unit. `asked` has the index in `moments` at which each request was made."""

    moments: tuple[Moment, ...]
    skills: tuple[SkillRecord, ...]
    asked: tuple[int, ...]


def read_recording(bag: Path) -> Recording:
    """Raises `InputError` if the bag is missing or cut short."""
    heard: dict[Any, list[Any]] = defaultdict(list)
    try:
        for topic, type_name, _, data in read_bag(bag):
            if plain := _TOPICS.get(topic):
                if type_name not in _TYPES.types:
                    _learn_type(bag, type_name)
                heard[plain].append(_reader(plain)(_TYPES.deserialize_cdr(data, type_name)))
    except (OSError, EOFError):
        cause = "is missing or damaged; move its unit's folder away to have that run again"
        raise InputError(f"{bag} {cause}") from None
    moments = zip(heard[Observation], heard[WorldState], strict=True)
    return Recording(
        tuple(Moment(*pair) for pair in moments),
        tuple(heard[SkillRecord]),
        tuple(prompt.observation - 1 for prompt in heard[Prompt] if prompt.is_request),
    )


def _learn_type(bag: Path, type_name: str) -> None:
    with next(bag.glob("*.mcap")).open("rb") as file:
        summary = make_reader(file).get_summary()
    for schema in summary.schemas.values() if summary else ():
        if schema.name == type_name:
            _TYPES.register(get_types_from_msg(schema.data.decode(), type_name))


@cache
def _reader(hint: Any) -> Callable[[Any], Any]:
    """From a decoded message to the plain type that has its fields."""
    if hint in _SPECIAL:
        return _SPECIAL[hint]
    if get_origin(hint) is tuple:
        read = _reader(get_args(hint)[0])
        return lambda values: tuple(map(read, values))
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint)
        readers = [(field.name, _reader(hints[field.name])) for field in fields(hint)]
        return lambda message: hint(*(read(getattr(message, name)) for name, read in readers))
    return lambda value: value
