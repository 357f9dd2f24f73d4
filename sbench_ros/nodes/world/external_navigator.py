"""Hands a leg to an outside NavigateToPose server, and obeys its /cmd_vel meanwhile."""

import math
import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from sbench_ros.core.perception import Pose
from sbench_ros.nodes.common.convert import pose_to_msg, stamp_of
from sbench_ros.nodes.common.interfaces import CMD_VEL, NAVIGATE_TO_POSE
from sbench_ros.nodes.common.node import UnitError
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.skills.chunk_stream import FINISHED, RobotState
from sbench_ros.skills.motion import CANCELED
from sbench_ros.skills.navigation.driving import NO_PROGRESS, NO_VALID_PATH, NoWayError, is_near
from sbench_ros.skills.navigation.path_planner import PathPlanner
from sbench_ros.skills.navigation.path_timing import SPEED
from sbench_ros.skills.navigation.velocity_follower import VelocityFollower
from sbench_ros.world.robot.transforms import MAP

Report = Callable[[RobotState, int, float], None]  # With the nanoseconds and metres that are left.

# In seconds of wall time.
TO_APPEAR_S, TO_REAPPEAR_S, TO_MOVE_S, TO_ARRIVE_S = 60.0, 5.0, 30.0, 300.0
_RETRY_S = 0.5

_TYPES = {"geometry_msgs/msg/TwistStamped": TwistStamped, "geometry_msgs/msg/Twist": Twist}
_LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_MOVED = (0.1, 0.3)  # m or rad
_NEAR_ENOUGH = (0.6, math.pi)


class ExternalNavigator:
    def __init__(self, node: MotionNode) -> None:
        self._node = node
        self._client = ActionClient(
            node, NAVIGATE_TO_POSE.type, NAVIGATE_TO_POSE.name, callback_group=node.group
        )
        self._subscription: Any = None
        self._steering: VelocityFollower | None = None
        self._was_absent = False

    async def go(self, paths: PathPlanner, pose: Pose, report: Report) -> str:
        """Drive near a pose. Returns FINISHED or CANCELED. Raises `NoWayError`, `UnitError`."""
        node = self._node
        handle = await self._send(pose)
        if handle is None:
            return CANCELED
        result, now = handle.get_result_async(), await node.play()
        steering = self._steering = VelocityFollower(paths, now)
        try:
            reason = await self._steer(steering, pose, result, report)
        finally:
            self._steering = None
            if not result.done():
                handle.cancel_goal_async()
            steering.tell((0.0, 0.0, 0.0))
            now = await node.play()
            while not steering.is_still:
                node.command(steering.chunk(now))
                now = await node.play(1)
        if reason == FINISHED and not is_near(now.base, pose, _NEAR_ENOUGH):
            raise NoWayError(NO_PROGRESS, "The server ended its goal far from it.")
        return reason

    async def _send(self, pose: Pose) -> Any:
        """Send the goal, and again if it is rejected, as Nav2 does until it is active."""
        node, wait_s = self._node, TO_REAPPEAR_S if self._was_absent else TO_APPEAR_S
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
        where = f"{NAVIGATE_TO_POSE.name} on ROS_DOMAIN_ID={node.context.get_domain_id()}"
        raise UnitError(
            f"navigation is external, but a server of {where} did not {fault} in {wait_s:g} s"
        )

    async def _steer(
        self, steering: VelocityFollower, pose: Pose, result: Any, report: Report
    ) -> str:
        node, began = self._node, time.monotonic()
        now = await node.play()
        rested, since = now.base, began
        while not node.is_canceled and not result.done():
            self._subscribe()
            node.command(steering.chunk(now))
            now = await node.play(1)
            metres = math.dist((now.base.x, now.base.y), (pose.x, pose.y))
            report(now, round(metres / SPEED * 1e9), metres)
            if not is_near(now.base, rested, _MOVED):
                rested, since = now.base, time.monotonic()
            if not result.done() and not self._client.server_is_ready():
                raise UnitError(f"the server of {NAVIGATE_TO_POSE.name} left during a goal")
            if time.monotonic() > min(since + TO_MOVE_S, began + TO_ARRIVE_S):
                raise NoWayError(NO_PROGRESS, "The server did not bring the base to the goal.")
        if node.is_canceled:
            return CANCELED
        if (reply := result.result()).status != GoalStatus.STATUS_SUCCEEDED:
            raise NoWayError(NO_VALID_PATH, reply.result.error_msg or "The server gave up.")
        return FINISHED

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


def _withdraw(sending: Any) -> None:
    if sending.result().accepted:
        sending.result().cancel_goal_async()
