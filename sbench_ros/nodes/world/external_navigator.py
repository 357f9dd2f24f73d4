"""Hands a leg to an outside NavigateToPose server, and obeys its /cmd_vel meanwhile.

The server gets only goals that the base can reach, so its failure is a fault of the set-up and
makes an error row. It is never the agent's failure.
"""

import math
import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from sbench_ros.core.clock import steps_in
from sbench_ros.core.perception import Pose
from sbench_ros.nodes.common.convert import pose_to_msg, stamp_of
from sbench_ros.nodes.common.interfaces import CMD_VEL, NAVIGATE_TO_POSE
from sbench_ros.nodes.common.node import UnitError
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.skills.chunk_stream import FINISHED, RobotState
from sbench_ros.skills.motion import CANCELED
from sbench_ros.skills.navigation.driving import HELD_UP, NO_PROGRESS, NoWayError, is_near
from sbench_ros.skills.navigation.path_planner import PathPlanner
from sbench_ros.skills.navigation.path_timing import SPEED
from sbench_ros.skills.navigation.velocity_follower import VelocityFollower
from sbench_ros.world.robot.transforms import MAP

Report = Callable[[RobotState, int, float], None]  # With the nanoseconds and metres that are left.

# In seconds of wall time.
TO_APPEAR_S, TO_REAPPEAR_S, TO_MOVE_S, TO_ARRIVE_S = 60.0, 5.0, 30.0, 300.0
STALLED_S = 3.0  # A cancel after so long without progress is put down to the server.
_RETRY_S = 0.5
# For the server to learn where the base is. It may have been teleported, or the clock reset.
_SETTLING_STEPS = steps_in(0.5)

NEAR_ENOUGH = (0.6, math.pi)  # m and rad from its goal, within which a server has arrived.

_TYPES = {"geometry_msgs/msg/TwistStamped": TwistStamped, "geometry_msgs/msg/Twist": Twist}
_LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_MOVED = (0.1, 0.3)  # m or rad


class ExternalNavigator:
    def __init__(self, node: MotionNode) -> None:
        self._node = node
        self._client = ActionClient(
            node, NAVIGATE_TO_POSE.type, NAVIGATE_TO_POSE.name, callback_group=node.group
        )
        self._subscription: Any = None
        self._steering: VelocityFollower | None = None
        self._was_absent = False
        self._moved_at = 0.0  # When the base last reached a new pose, or the leg began.

    async def go(self, paths: PathPlanner, pose: Pose, report: Report) -> str:
        """Drive near a pose that can be reached. Returns FINISHED or CANCELED.

        Raises `UnitError` if the server fails, and `NoWayError` if an object holds the base.
        """
        node = self._node
        self._moved_at = time.monotonic()
        handle = await self._send(pose)
        if handle is None:
            self._check_cancel()
            return CANCELED
        result, now = handle.get_result_async(), await node.play()
        steering = self._steering = VelocityFollower(paths, now)
        try:
            failure = await self._steer(steering, pose, result, report)
        finally:
            self._steering = None
            if not result.done():
                handle.cancel_goal_async()
            steering.tell((0.0, 0.0, 0.0))
            now = await node.play()
            while not steering.is_still:
                node.command(steering.chunk(now))
                now = await node.play(1)
        if not failure and not node.is_canceled and not is_near(now.base, pose, NEAR_ENOUGH):
            failure = f"reported success {_metres(now.base, pose):.1f} m from its goal"
        if node.is_embodied and steering.held_at and is_near(now.base, steering.held_at, HELD_UP):
            self._moved_at = time.monotonic()  # The server is not why the base stands.
            if failure:
                raise NoWayError(NO_PROGRESS, "The base is stuck.")
        if failure:
            raise self._fault(failure)
        if node.is_canceled:
            self._check_cancel()
            return CANCELED
        return FINISHED

    def _check_cancel(self) -> None:
        """Raise `UnitError` if the agent cancelled while the server kept it waiting."""
        if (waited_s := time.monotonic() - self._moved_at) > STALLED_S:
            raise self._fault(f"had made no progress for {waited_s:.0f} s when the agent gave up")

    def _fault(self, failure: str) -> UnitError:
        domain = self._node.context.get_domain_id()
        where = f"{NAVIGATE_TO_POSE.name} on ROS_DOMAIN_ID={domain}"
        return UnitError(f"navigation is external, but a server of {where} {failure}")

    async def _send(self, pose: Pose) -> Any:
        """Send the goal, and again if it is rejected, as Nav2 does until it is active."""
        node, wait_s = self._node, TO_REAPPEAR_S if self._was_absent else TO_APPEAR_S
        for _ in range(_SETTLING_STEPS):
            if node.is_canceled:
                return None
            await node.play(1)
        deadline, fault = time.monotonic() + wait_s, "appear"

        async def wait(condition: Callable[[], object]) -> bool:
            await node.discovered(
                lambda: condition() or node.is_canceled or time.monotonic() > deadline
            )
            return not node.is_canceled and time.monotonic() <= deadline

        while await wait(self._client.server_is_ready):
            self._subscribe()
            header = Header(stamp=stamp_of((await node.play()).step), frame_id=MAP)
            stamped = PoseStamped(header=header, pose=pose_to_msg(pose))
            goal = NAVIGATE_TO_POSE.type.Goal(pose=stamped)
            sending, fault = self._client.send_goal_async(goal), "accept a goal"
            if not await wait(sending.done):
                sending.add_done_callback(_withdraw)
            elif sending.result().accepted:
                self._was_absent = False
                return sending.result()
            again = time.monotonic() + _RETRY_S
            await wait(lambda: time.monotonic() > again)  # noqa: B023
        if node.is_canceled:
            return None
        self._was_absent = True
        raise self._fault(f"did not {fault} in {wait_s:g} s")

    async def _steer(
        self, steering: VelocityFollower, pose: Pose, result: Any, report: Report
    ) -> str:
        """Obey the server until its goal ends or is cancelled. Returns how it failed, if it did."""
        node, began = self._node, time.monotonic()
        now = await node.play()
        passed = [now.base]
        while not node.is_canceled and not result.done():
            self._subscribe()
            node.command(steering.chunk(now))
            now = await node.play(1)
            metres = _metres(now.base, pose)
            report(now, round(metres / SPEED * 1e9), metres)
            # Spinning or rocking, as a server does that is lost, gets the base nowhere.
            if not any(is_near(now.base, earlier, _MOVED) for earlier in passed):
                passed.append(now.base)
                self._moved_at = time.monotonic()
            if not result.done() and not self._client.server_is_ready():
                raise self._fault("left during a goal")
            if time.monotonic() > max(began, self._moved_at) + TO_MOVE_S:
                return f"did not move the base by {CMD_VEL} to any new pose for {TO_MOVE_S:g} s"
            if time.monotonic() > began + TO_ARRIVE_S:
                return f"did not arrive in {TO_ARRIVE_S:g} s"
        if not result.done() or (reply := result.result()).status == GoalStatus.STATUS_SUCCEEDED:
            return ""
        why = f"error_code {reply.result.error_code} {reply.result.error_msg[:200]}".strip()
        return f"gave up {_metres(now.base, pose):.1f} m from a goal that can be reached ({why})"

    def _subscribe(self) -> None:
        """Subscribe to /cmd_vel with its publisher's type. A process can use only one."""
        node, old = self._node, self._subscription
        if old and old.get_publisher_count():
            return
        found = {info.topic_type for info in node.get_publishers_info_by_topic(CMD_VEL)}
        types = [kind for name, kind in _TYPES.items() if name in found]
        if types and not (old and old.msg_type in types):
            if old:
                node.destroy_subscription(old)
            self._subscription = node.create_subscription(
                types[0], CMD_VEL, self._on_velocity, _LATEST, callback_group=node.group
            )

    def _on_velocity(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        if self._steering:
            self._steering.tell((twist.linear.x, twist.linear.y, twist.angular.z))


def _metres(one: Pose, other: Pose) -> float:
    return math.dist((one.x, one.y), (other.x, other.y))


def _withdraw(sending: Any) -> None:
    if sending.result().accepted:
        sending.result().cancel_goal_async()
