"""What the executor needs of a policy server, whatever its protocol."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.perception import Pose
from sbench_ros.world.robot.action_chunk import Actions

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class PolicyInput:
    """One observation. `tail` is yet to be played; about `delay` actions of it pass meanwhile."""

    sentence: str
    images: Mapping[str, Pixels]  # RGB, by camera.
    arm: tuple[float, ...]
    gripper: float  # From 0, open, to 1.
    base: Pose
    tail: Actions
    delay: int
    period_s: float


@dataclass(frozen=True)
class Inference:
    """What was sent, exactly, and the reply as absolute commands.

    Only a reply that is replayed from a bag can have a `problem`, and then it has no actions.
    """

    images: Mapping[str, Pixels]  # By their keys in the request.
    arm: tuple[float, ...]
    gripper: float
    actions: Actions
    problem: str = ""
    extras: Mapping[str, Any] = field(default_factory=dict)  # The other fields, as JSON data.


class Policy(Protocol):
    """A client of a policy. It blocks, and is called from one thread at a time."""

    def reset(self) -> None:
        """Note that a new skill begins, so that the server is later made to forget the last."""

    def infer(self, given: PolicyInput) -> Inference:
        """Ask for the next actions. Raises `PolicyError`."""

    def close(self) -> None:
        """Empty the server's buffer and disconnect, until it is next asked."""


class PolicyError(Exception):
    """The server gave no reply, or one that shows a wrong set-up. The unit ends in error."""
