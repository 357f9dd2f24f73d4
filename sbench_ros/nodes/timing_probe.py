"""Records when a running graph prompts and runs skills, for `sbench bench`. It reads no truth.

Nothing is decoded until the run has ended, so that listening takes little from what is timed.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

from sbench_ros.config.environment import dds_variables
from sbench_ros.nodes.common.interfaces import EXECUTE_RSKILL, PROMPT
from sbench_ros.nodes.common.rclpy_context import executor_of, standalone_node

_STATUS = f"{EXECUTE_RSKILL.name}/_action/status"
_ENDED = (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_ABORTED)
_DEPTH = 1000
_POLL_S = 0.1


@dataclass(frozen=True, order=True)
class Timestamp:
    """A moment: the sender's stamp, which a busy listener cannot shift, and CPU on receipt."""

    wall_s: float
    cpu_s: float = 0.0


@dataclass(frozen=True, order=True)
class SkillTiming:
    """One goal of /execute_rskill, from its acceptance to its result."""

    start: Timestamp
    end: Timestamp


@dataclass(frozen=True)
class Timings:
    """The times of the prompts, and of the goals seen to start and to end, each in order."""

    prompts_s: list[float]
    laps: list[SkillTiming]


def record_timings(
    domain: int, go_on: Callable[[], bool], cpu_s: Callable[[], float] = float
) -> Timings:
    """Listen on a domain while `go_on()` is true. Call it from any thread."""
    kinds = {_STATUS: GoalStatusArray, PROMPT.name: PROMPT.type}
    kept: dict[str, list[tuple[Timestamp, bytes]]] = {name: [] for name in kinds}

    def keeper(name: str) -> Callable[[bytes, Any], None]:
        def keep(data: bytes, info: Any) -> None:
            kept[name].append((Timestamp(info["source_timestamp"] / 1e9, cpu_s()), data))

        return keep

    os.environ.update(dds_variables("localhost"))
    with standalone_node("stopwatch", domain) as node, executor_of(node) as executor:
        for name, kind in kinds.items():
            node.create_subscription(kind, name, keeper(name), QoSProfile(depth=_DEPTH), raw=True)
        while go_on():
            executor.spin_once(_POLL_S)
    return Timings(sorted(at.wall_s for at, _ in kept[PROMPT.name]), _laps(kept[_STATUS]))


def _laps(statuses: list[tuple[Timestamp, bytes]]) -> list[SkillTiming]:
    starts: dict[bytes, Timestamp] = {}
    ends: dict[bytes, Timestamp] = {}
    for moment, data in statuses:
        for goal in deserialize_message(data, GoalStatusArray).status_list:
            moments = ends if goal.status in _ENDED else starts
            moments.setdefault(bytes(goal.goal_info.goal_id.uuid), moment)
    return sorted(SkillTiming(start, ends[goal]) for goal, start in starts.items() if goal in ends)
