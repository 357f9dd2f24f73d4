"""The interface of a wire protocol, and msgpack with arrays.

The two protocols' own codecs are not used. `openpi-client` needs NumPy 1, and `msgpack-numpy`
unpickles what a server sends.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgpack
import numpy as np
from numpy.typing import NDArray

from sbench_ros.skills.policy import Pixels, PolicyInput
from sbench_ros.world.robot.action_chunk import Actions

Fields = dict[Any, Any]


@dataclass(frozen=True)
class PolicyRequest:
    """The `body` that is sent, and its parts as the bag keeps them."""

    body: Fields
    images: Mapping[str, Pixels]
    arm: tuple[float, ...]
    gripper: float
    extras: Mapping[str, Any] = field(default_factory=dict)


class WireProtocol(Protocol):
    reply_keys: tuple[str, ...]
    closed: float  # The command that closes the gripper. Zero opens it.

    def request(self, given: PolicyInput) -> PolicyRequest: ...

    def rows(self, reply: Fields) -> Actions:
        """A reply's actions as rows of 8, in the server's units. Raises `ChunkError`."""

    def pack_array(self, array: NDArray[Any]) -> Fields: ...

    def unpack_array(self, fields: Fields) -> Any:
        """Decode an array. Raises `KeyError`, `TypeError` or `ValueError` for anything else."""


def pack(wire: WireProtocol, body: Fields) -> bytes:
    return bytes(msgpack.packb(body, default=wire.pack_array))


def unpack(wire: WireProtocol, data: bytes) -> Fields:
    """Decode a map, or return {} for other data. An unsound array stays a map, for the caller."""

    def hook(fields: Fields) -> Any:
        with suppress(KeyError, TypeError, ValueError, SyntaxError):
            return wire.unpack_array(fields)
        return fields

    try:
        reply = msgpack.unpackb(data, object_hook=hook, strict_map_key=False)
    except (msgpack.UnpackException, TypeError, ValueError):
        return {}
    return reply if isinstance(reply, dict) else {}


def numbers(data: bytes, dtype: str, shape: Any = ()) -> NDArray[Any]:
    if np.dtype(dtype).kind not in "biuf":
        raise TypeError("not numbers")
    return np.frombuffer(data, dtype).reshape(shape)


def as_rows(value: Any) -> Any:
    """Wrap a single action as a chunk of one."""
    with suppress(ValueError):
        return [value] if np.ndim(value) == 1 else value
    return value
