"""Converts between plain dataclasses and the messages that have their fields."""

import math
from array import array
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from sbench_ros import msg
from sbench_ros.core.clock import START_NS, STEP_NS
from sbench_ros.core.perception import Frame, Point, Pose

Plain = TypeVar("Plain")
_Converter = Callable[[Any], Any]

_CACHED = ("ObjectState", "ReceptacleState")  # By name, as the agent's side may not import them.
_MOST_CACHED = 1000


def stamp_of(step: int) -> Time:
    seconds, nanoseconds = divmod(START_NS + step * STEP_NS, 1_000_000_000)
    return Time(sec=seconds, nanosec=nanoseconds)


def to_msg(value: Any, **more: Any) -> Any:
    """Convert a dataclass to the message of its name. `more` fills the message's other fields."""
    plain: Any = type(value)
    values = {name: write(getattr(value, name)) for name, write, _ in _fields(plain)}
    return getattr(msg, plain.__name__)(**values, **more)


def from_msg(message: Any, plain: type[Plain]) -> Plain:
    return plain(*[read(getattr(message, name)) for name, _, read in _fields(plain)])  # type: ignore[arg-type]


def pose_to_msg(pose: Pose) -> geometry.Pose:
    turn = geometry.Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2))
    return geometry.Pose(position=geometry.Point(x=pose.x, y=pose.y), orientation=turn)


def pose_from_msg(pose: geometry.Pose) -> Pose:
    yaw = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
    return Pose(pose.position.x, pose.position.y, yaw)


def frame_to_msg(frame: Frame) -> CompressedImage:
    header = Header(frame_id=frame.camera)
    return CompressedImage(header=header, format="jpeg", data=array("B", frame.jpeg))


@cache
def _caching_converters(plain: type) -> tuple[_Converter, _Converter]:
    """Caching converters for a state's parts, which are mostly those of the state before."""
    # From the id of each to the other. Holding both keeps their ids from being used again.
    others: dict[int, Any] = {}

    def write(value: Any) -> Any:
        if id(value) not in others:
            if len(others) >= _MOST_CACHED:
                others.clear()
            message = to_msg(value)
            others.update({id(value): message, id(message): value})
        return others[id(value)]

    return write, lambda message: others.get(id(message)) or from_msg(message, plain)


# For each type that is not converted field by field: to a message, and back.
_SPECIAL: dict[Any, tuple[_Converter, _Converter]] = {
    tuple[int, ...]: (list, lambda numbers: tuple(map(int, numbers))),  # A bag gives NumPy's.
    Pose: (pose_to_msg, pose_from_msg),
    Point: (lambda p: geometry.Point(x=p[0], y=p[1], z=p[2]), lambda p: (p.x, p.y, p.z)),
    Frame: (frame_to_msg, lambda image: Frame(image.header.frame_id, bytes(image.data))),
    bytes: (lambda data: array("B", data), bytes),
    float: (float, float),
    str: (str, str),
}


@cache
def _fields(plain: Any) -> list[tuple[str, _Converter, _Converter]]:
    """Each field's name, and its converters to a message and back."""
    hints = get_type_hints(plain)
    return [(field.name, *_converters(hints[field.name])) for field in fields(plain)]


def _converters(hint: Any) -> tuple[_Converter, _Converter]:
    if hint in _SPECIAL:
        return _SPECIAL[hint]
    if get_origin(hint) is tuple:
        write, read = _converters(get_args(hint)[0])
        return (lambda values: list(map(write, values))), (lambda values: tuple(map(read, values)))
    if isinstance(hint, type) and is_dataclass(hint):
        if hint.__name__ in _CACHED:
            return _caching_converters(hint)
        return to_msg, lambda message: from_msg(message, hint)
    return hint, hint
