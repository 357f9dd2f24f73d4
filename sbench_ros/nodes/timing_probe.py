"""The stopwatch: notes when a running graph prompts and runs skills. It reads no truth.

Nothing is decoded until the run has ended, so that listening takes little from what is timed.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

from sbench_ros.config.environment import dds_variables
from sbench_ros.nodes.common.interfaces import EXECUTE_RSKILL, PROMPT
from sbench_ros.nodes.common.node import QuietNode
from sbench_ros.nodes.common.rclpy_context import new_context

_STATUS = f"{EXECUTE_RSKILL.name}/_action/status"
_ENDED = (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_ABORTED)
_DEPTH = 1000
_POLL_S = 0.1


@dataclass(frozen=True, order=True)
class Timestamp:
    """`wall_s` is the sender's stamp, so a busy listener cannot shift it. `cpu_s` is on receipt."""

    wall_s: float
    cpu_s: float = 0.0


@dataclass(frozen=True, order=True)
class SkillTiming:
    """One goal of /execute_rskill, from its acceptance to its result."""

    start: Timestamp
    end: Timestamp


@dataclass(frozen=True)
class Timings:
    """Each in order. `laps` has the goals that were seen to start and to end."""

    prompts_s: list[float]
    laps: list[SkillTiming]


def record_timings(
    domain: int, go_on: Callable[[], bool], cpu_s: Callable[[], float] = float
) -> Timings:
    """For any thread."""
    kinds = {_STATUS: GoalStatusArray, PROMPT.name: PROMPT.type}
    kept: dict[str, list[tuple[Timestamp, bytes]]] = {name: [] for name in kinds}

    def keeper(name: str) -> Callable[[bytes, Any], None]:
        def keep(data: bytes, info: Any) -> None:
            kept[name].append((Timestamp(info["source_timestamp"] / 1e9, cpu_s()), data))

        return keep

    os.environ.update(dds_variables("localhost"))
    context = new_context(domain)
    node = QuietNode("stopwatch", context=context)
    executor = SingleThreadedExecutor(context=context)
    try:
        for name, kind in kinds.items():
            node.create_subscription(kind, name, keeper(name), QoSProfile(depth=_DEPTH), raw=True)
        executor.add_node(node)
        while go_on():
            executor.spin_once(_POLL_S)
    finally:
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()
    return Timings(sorted(at.wall_s for at, _ in kept[PROMPT.name]), _laps(kept[_STATUS]))


def _laps(statuses: list[tuple[Timestamp, bytes]]) -> list[SkillTiming]:
    starts: dict[bytes, Timestamp] = {}
    ends: dict[bytes, Timestamp] = {}
    for moment, data in statuses:
        for goal in deserialize_message(data, GoalStatusArray).status_list:
            moments = ends if goal.status in _ENDED else starts
            moments.setdefault(bytes(goal.goal_info.goal_id.uuid), moment)
    return sorted(SkillTiming(start, ends[goal]) for goal, start in starts.items() if goal in ends)
