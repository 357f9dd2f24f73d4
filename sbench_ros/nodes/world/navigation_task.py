"""One goal of the navigator, from tucking the arm to the last leg."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from std_msgs.msg import Header

from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.perception import Pose
from sbench_ros.nodes.common.convert import pose_to_msg, stamp_of
from sbench_ros.nodes.common.interfaces import NAVIGATE_TO_POSE
from sbench_ros.nodes.world.external_navigator import NEAR_ENOUGH, ExternalNavigator
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.skills.chunk_stream import FINISHED, RobotState
from sbench_ros.skills.executors.physical import tuck
from sbench_ros.skills.motion import CANCELED
from sbench_ros.skills.navigation.driving import (
    ARRIVED,
    GOAL_OUTSIDE_MAP,
    Drive,
    NoWayError,
    follow,
    is_near,
    plan_drives,
    require_room,
    roomy_pose,
    stop_for,
)
from sbench_ros.skills.navigation.path_planner import PathPlanner, path_planner_for
from sbench_ros.skills.navigation.route import Leg, plan_route
from sbench_ros.world.robot.transforms import MAP
from sbench_ros.world.state import Edit


class NavigationTask:
    """Executes one NavigateToPose goal. Its legs and passing views are the same in any mode."""

    def __init__(
        self,
        node: MotionNode,
        outside: ExternalNavigator | None = None,
        publish: Callable[[Any], None] | None = None,
    ) -> None:
        self._node, self._outside, self._publish = node, outside, publish
        self._period_ns = node.skill_settings.chunks.period_ns
        self._began = 0

    async def run(self, goal: Pose) -> str:
        """Go to the goal. Returns FINISHED or CANCELED. Raises `NoWayError`."""
        node, state = self._node, await self._node.state()
        self._began = state.step
        layout = node.unit.scene_spec.layout
        legs = plan_route(layout, state.pose, goal, node.world_settings.passing_views)
        if legs is None:
            raise NoWayError(GOAL_OUTSIDE_MAP, "The goal is outside the house.")
        teleports = node.world_settings.navigation == "teleport" or not node.unit.query
        if teleports and not node.is_embodied:
            return await self._teleport(state.pose, legs, [leg.pose for leg in legs])
        if node.is_embodied:
            if await tuck(node, await node.manipulation_planner(), node.skill_settings) != FINISHED:
                return CANCELED
            await node.play(rest=True)
        snapshot = await node.snapshot()
        paths = await node.run_in_thread(
            partial(path_planner_for, layout, snapshot.doors, snapshot.joints)
        )
        stops = [stop_for(paths, leg.pose, is_embodied=node.is_embodied) for leg in legs]
        require_room(paths, snapshot.base, stops[-1])
        if teleports:
            return await self._teleport(snapshot.base, legs, stops)
        # In every mode it is our planner that says whether there is a way.
        drives = await self._plan(paths, snapshot.base, stops)
        if self._outside:
            stops = [drive.goal for drive in drives]
            return await self._drive_externally(self._outside, paths, legs, stops)
        for index, drive in enumerate(drives):
            if await self._follow(drive, drives[index + 1 :]) != FINISHED:
                return CANCELED
            await self._arrive(legs, index, drive.goal)
        return FINISHED

    async def _teleport(self, pose: Pose, legs: list[Leg], stops: list[Pose]) -> str:
        node, step = self._node, self._began
        for index, (leg, stop) in enumerate(zip(legs, stops, strict=True)):
            steps, metres = (sum(getattr(x, n) for x in legs[index:]) for n in ("steps", "metres"))
            self._report(pose, step, steps * STEP_NS, metres)
            looks = index + 1 < len(legs) and stop == leg.pose
            edits, observe = [Edit("drive", pose=stop)], "passing" if looks else ""
            if not await node.move(leg.steps, edits, lambda _: not node.is_canceled, observe):
                return CANCELED
            if stop != leg.pose:
                await self._arrive(legs, index, stop)
            pose, step = stop, step + leg.steps
        return FINISHED

    async def _drive_externally(
        self, server: ExternalNavigator, paths: PathPlanner, legs: list[Leg], stops: list[Pose]
    ) -> str:
        for index, stop in enumerate(stops):
            later = legs[index + 1 :]
            try:
                if await self._external_leg(server, paths, stop, later) != FINISHED:
                    return CANCELED
            except NoWayError:
                if not later:
                    raise
            await self._arrive(legs, index, (await self._node.play(rest=True)).base)
        return FINISHED

    async def _external_leg(
        self, server: ExternalNavigator, paths: PathPlanner, stop: Pose, later: list[Leg]
    ) -> str:
        """Drive one leg with an outside server, but its two ends ourselves.

        A server cannot start or stop close to furniture, and stops within its own tolerance.
        """
        node = self._node

        def report(now: RobotState, left_ns: int, metres: float) -> None:
            left_ns += sum(leg.steps for leg in later) * STEP_NS
            self._report(now.base, now.step, left_ns, metres + sum(leg.metres for leg in later))

        async def drive_to(start: Pose, end: Pose) -> str:
            (drive,) = await self._plan(paths, start, [end])
            return await follow(node, drive, node.skill_settings, lambda *_: None)

        start = (await node.play()).base
        if is_near(start, stop, ARRIVED):
            return FINISHED
        first, last = [
            await node.run_in_thread(partial(roomy_pose, paths, end)) for end in (start, stop)
        ]
        if not is_near(first, last, NEAR_ENOUGH):
            if await drive_to(start, first) != FINISHED:
                return CANCELED
            if await server.go(paths, last, report) != FINISHED:
                return CANCELED
        return await drive_to((await node.play(rest=True)).base, stop)

    async def _plan(self, paths: PathPlanner, start: Pose, stops: list[Pose]) -> list[Drive]:
        period_s = self._period_ns / 1e9
        return await self._node.run_in_thread(partial(plan_drives, paths, start, stops, period_s))

    async def _follow(self, drive: Drive, later: list[Drive]) -> str:
        rows = sum(len(each.rows) for each in (drive, *later))
        beyond = sum(each.metres_from(0) for each in later)

        def report(now: RobotState, played: int) -> None:
            left_ns = (rows - played) * self._period_ns
            self._report(now.base, now.step, left_ns, drive.metres_from(played) + beyond)

        return await follow(self._node, drive, self._node.skill_settings, report)

    async def _arrive(self, legs: list[Leg], index: int, at: Pose) -> None:
        """Take a leg's passing view, at once and from its pose even if the base is not there."""
        node, pose, looks = self._node, legs[index].pose, index + 1 < len(legs)
        is_visit = looks and not is_near(at, pose, ARRIVED)
        edits = [Edit("drive", pose=pose)] if is_visit or not node.is_embodied else []
        # In one request, or in real time physics would run with the base where it does not fit.
        edits += [Edit("drive_back", pose=at)] if is_visit else []
        if edits or looks:
            await node.move(0, edits, bool, "passing" if looks else "")

    def _report(self, pose: Pose, step: int, left_ns: int, metres: float) -> None:
        if not self._publish:
            return
        header = Header(stamp=stamp_of(step), frame_id=MAP)
        self._publish(
            NAVIGATE_TO_POSE.type.Feedback(
                current_pose=PoseStamped(header=header, pose=pose_to_msg(pose)),
                navigation_time=Duration(nanoseconds=(step - self._began) * STEP_NS).to_msg(),
                estimated_time_remaining=Duration(nanoseconds=left_ns).to_msg(),
                distance_remaining=float(metres),
            )
        )
