"""The executor's client of the navigator."""

import uuid
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from sbench_ros.core.perception import Pose
from sbench_ros.nodes.common.convert import pose_from_msg, pose_to_msg
from sbench_ros.nodes.common.goal_client import GoalClient
from sbench_ros.nodes.common.interfaces import NAVIGATE, NAVIGATE_TO_POSE, Service
from sbench_ros.nodes.common.node import UnitError
from sbench_ros.nodes.common.sender_check import serving_action
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.nodes.world.navigation_task import NavigationTask
from sbench_ros.skills.chunk_stream import FINISHED
from sbench_ros.skills.motion import BLOCKED, CANCELED
from sbench_ros.skills.navigation.driving import UNKNOWN, NoWayError
from sbench_ros.world.robot.transforms import MAP
from sbench_ros.world.settings import WorldSettings

FROM_EXECUTOR = "sbench_ros/executor"  # As a goal's `behavior_tree`.

_ENDINGS = {GoalStatus.STATUS_SUCCEEDED: FINISHED, GoalStatus.STATUS_CANCELED: CANCELED}


def action_for(settings: WorldSettings) -> Service:
    """The action that the navigator serves."""
    return NAVIGATE if settings.navigation == "external" else NAVIGATE_TO_POSE


class NavigatorClient:
    def __init__(self, node: MotionNode) -> None:
        self._node = node
        self._client = GoalClient(node, action_for(node.world_settings), self._on_feedback)
        self._servers = serving_action(action_for(node.world_settings))
        self._goal_id = b""
        self._on_progress: Callable[[float], None] | None = None
        self._sending: Any = None

    async def go(self, pose: Pose, on_progress: Callable[[float], None] | None = None) -> str:
        """Go to a pose. Returns FINISHED, CANCELED or BLOCKED, or raises `UnitError`."""
        goal = NAVIGATE_TO_POSE.type.Goal(
            pose=PoseStamped(header=Header(frame_id=MAP), pose=pose_to_msg(pose)),
            behavior_tree=FROM_EXECUTOR,
        )
        if not self._node.unit.query:
            return await self._go_in_context(pose_from_msg(goal.pose.pose))
        await self._node.discovered(self._client.is_ready)
        if self._node.is_canceled:
            return CANCELED
        self._goal_id, self._on_progress = uuid.uuid4().bytes, on_progress
        self._sending = self._client.send(self._goal_id, goal)
        try:
            is_accepted = (await self._sending).accepted
            self._node.senders.check([self._servers])
            if not is_accepted:
                raise UnitError("the navigator rejected the goal")
            reply = await self._client.result(self._goal_id)
            if reply.status in _ENDINGS:
                return _ENDINGS[reply.status]
            # rclpy aborts a goal whose callback has raised, and gives it no code.
            if reply.result.error_code in (0, UNKNOWN):
                cause = reply.result.error_msg or "the navigator failed; see logs/world.log"
                raise UnitError(cause)
            return BLOCKED
        finally:
            self._sending = self._on_progress = None

    async def cancel(self) -> None:
        if self._sending:
            goal_id = self._goal_id
            await self._sending
            await self._client.cancel(goal_id)

    async def _go_in_context(self, pose: Pose) -> str:
        """Navigate without the cost of an action, as nobody cancels or follows a context."""
        try:
            return await NavigationTask(self._node).run(pose)
        except NoWayError:
            return BLOCKED

    def _on_feedback(self, goal_id: bytes, feedback: Any) -> None:
        spent, left = (
            time.sec + time.nanosec / 1e9
            for time in (feedback.navigation_time, feedback.estimated_time_remaining)
        )
        if spent and self._on_progress and goal_id == self._goal_id:
            self._on_progress(spent / (spent + left))
