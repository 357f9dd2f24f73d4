"""The navigator: a NavigateToPose server that looks round in each room on the way."""

import math
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse

from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import pose_from_msg
from sbench_ros.nodes.common.node import UnitError
from sbench_ros.nodes.world.external_navigator import ExternalNavigator
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.nodes.world.navigation_task import NavigationTask
from sbench_ros.nodes.world.navigator_client import FROM_EXECUTOR, action_for
from sbench_ros.skills.chunk_stream import FINISHED
from sbench_ros.skills.navigation.driving import UNKNOWN, NoWayError
from sbench_ros.world.robot.transforms import MAP

_Result = names.NAVIGATE_TO_POSE.type.Result


class Navigator(MotionNode):
    def __init__(self) -> None:
        super().__init__("navigator")
        self._is_ending = False
        self._release = self.client(names.RELEASE)
        is_external = self.world_settings.navigation == "external"
        self._outside = ExternalNavigator(self) if is_external else None
        self.advertise_end()
        action = action_for(self.world_settings)
        self._server = ActionServer(
            self,
            action.type,
            action.name,
            self._navigate,
            callback_group=self.group,
            goal_callback=self._on_goal,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=10,
        )

    def destroy_node(self) -> None:
        self._server.destroy()
        super().destroy_node()

    @property
    def is_canceled(self) -> bool:
        return super().is_canceled or (self._is_ending and self.serves_outsider)

    async def begin_unit(self, request: Any, response: Any) -> None:
        self._is_ending = False
        await super().begin_unit(request, response)

    def advertise_service(self, service: names.Service, handle: Callable[[Any, Any], Any]) -> None:
        """Serve it. The unit's end also ends an outside client's drive, which gets no ticks."""

        async def end(request: Any, response: Any) -> None:
            self.require_epoch(request.epoch)
            self._is_ending = True
            if self.serves_outsider:
                await self.call(self._release)
            await handle(request, response)

        super().advertise_service(service, end if service == names.end_of("navigator") else handle)

    async def _on_goal(self, goal: Any) -> Any:
        is_outsider = goal.behavior_tree != FROM_EXECUTOR
        has_begun = not is_outsider or await self._has_begun()
        if reason := self._why_rejected(goal, is_outsider, has_begun):
            # A rejection has no field for its reason.
            self.get_logger().warning(f"A goal was rejected: {reason}.")
            return GoalResponse.REJECT
        self.is_busy, self.serves_outsider = True, is_outsider
        return GoalResponse.ACCEPT

    async def _has_begun(self) -> bool:
        """Whether the robot has had its first look."""
        try:
            return bool((await self.call(self._advance)).observation)
        except UnitError:
            return False

    def _why_rejected(self, goal: Any, is_outsider: bool, has_begun: bool) -> str:
        if goal.pose.header.frame_id != MAP:
            return f"its frame is {goal.pose.header.frame_id!r}, and not {MAP!r}"
        if not all(map(math.isfinite, vars(pose_from_msg(goal.pose.pose)).values())):
            return "its pose is not finite"
        if not self.epoch or self._is_ending or not has_begun:
            return "no query is running"
        if is_outsider and not self.unit.query:
            return "a context is being played"
        if is_outsider and self.partner.is_busy:
            return "a skill is running"
        return "another goal is running" if self.is_busy else ""

    async def _navigate(self, goal: Any) -> Any:
        self.take_goal(goal)
        task = NavigationTask(self, self._outside, goal.publish_feedback)
        try:
            reason = await task.run(pose_from_msg(goal.request.pose.pose))
            if reason != FINISHED and not goal.is_cancel_requested:
                raise UnitError("The query has ended.")
            (goal.succeed if reason == FINISHED else goal.canceled)()
            return _Result()
        except (NoWayError, UnitError) as error:
            code, message = error.args if isinstance(error, NoWayError) else (UNKNOWN, str(error))
            goal.abort()
            return _Result(error_code=code, error_msg=message)
        finally:
            self.goal, self.is_busy, self.serves_outsider = None, False, False
