"""Plans a drive over a route's legs, and streams it to the base."""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Protocol

import numpy as np

from sbench_ros.core.clock import steps_in
from sbench_ros.core.perception import Pose
from sbench_ros.skills.chunk_stream import FINISHED, ChunkStream, RobotState, Trajectory
from sbench_ros.skills.manipulation import DRIVING_RADIUS
from sbench_ros.skills.motion import BLOCKED, CANCELED, RobotInterface, play_motion
from sbench_ros.skills.navigation.path_planner import SLACK, TIGHTEST, PathPlanner
from sbench_ros.skills.navigation.path_timing import paced
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.world.arrays import Vector
from sbench_ros.world.robot.action_chunk import Actions

# Nav2's error codes.
NO_PROGRESS, UNKNOWN, GOAL_OUTSIDE_MAP, GOAL_OCCUPIED, NO_VALID_PATH = 105, 200, 204, 206, 208

ARRIVED = (0.005, math.radians(0.5))
HELD_UP = (0.25, 0.5)  # m and rad behind its command, at which the base may be stuck.
_TO_CATCH_UP = steps_in(1.0)  # In real time, a late chunk also leaves it behind.


class NoWayError(Exception):
    """The base cannot reach its goal. The arguments are a Nav2 error code and a sentence."""


class MobileBase(RobotInterface, Protocol):
    async def play(
        self, steps: int = 0, *, images: bool = False, rest: bool = False
    ) -> RobotState: ...


@dataclass(frozen=True, eq=False)
class Drive:
    """The base's pose for each period of one motion, from rest to rest."""

    rows: Actions

    @property
    def goal(self) -> Pose:
        return Pose(*self.rows[-1].tolist())

    def metres_from(self, row: int) -> float:
        return float(np.linalg.norm(np.diff(self.rows[row:, :2], axis=0), axis=1).sum())


def point_at(pose: Pose) -> Vector:
    return np.array([pose.x, pose.y])


def is_near(one: Pose, other: Pose, limits: tuple[float, float]) -> bool:
    turn = abs(math.remainder(one.yaw - other.yaw, math.tau))
    return math.dist((one.x, one.y), (other.x, other.y)) <= limits[0] and turn <= limits[1]


def stop_for(planner: PathPlanner, pose: Pose, *, is_embodied: bool) -> Pose:
    """The pose to stop at. A house's own suit the camera, so may be moved for the base to fit."""
    layout = planner.layout
    stands = (stand.pose for piece in layout.receptacles for stand in piece.all_stands)
    own = (*(room.pose for room in layout.rooms), *stands)
    if not any(is_near(pose, other, (1e-6, 1e-6)) for other in own):
        return pose
    gap = DRIVING_RADIUS if is_embodied else TIGHTEST
    x, y = planner.nearest_spot(point_at(pose), gap).tolist()
    return replace(pose, x=x, y=y)


def roomy_pose(planner: PathPlanner, pose: Pose) -> Pose:
    """The nearest pose with room for an outside server to drive, or else for the base alone."""
    for gap in (DRIVING_RADIUS, TIGHTEST):
        spot = planner.nearest_spot(point_at(pose), gap)
        if planner.gap(spot) >= gap - SLACK and planner.path(point_at(pose), spot) is not None:
            return Pose(float(spot[0]), float(spot[1]), pose.yaw)
    return pose


def require_room(planner: PathPlanner, start: Pose, goal: Pose) -> None:
    """Raise `NoWayError` unless the base fits at the goal, or is there already."""
    if planner.gap(point_at(goal)) < TIGHTEST - SLACK and not is_near(start, goal, ARRIVED):
        raise NoWayError(GOAL_OCCUPIED, "The base does not fit at the goal.")


def plan_drives(
    planner: PathPlanner, start: Pose, stops: Sequence[Pose], period_s: float
) -> list[Drive]:
    """Plan a drive to each stop. Raises `NoWayError` if there is no way to the last.

    A stop before that is only for a look, so if it is cut off, the base stays where it is.
    """
    drives = []
    for number, stop in enumerate(stops, 1):
        corners = planner.path(point_at(start), point_at(stop))
        if corners is None and number == len(stops):
            raise NoWayError(NO_VALID_PATH, "There is no way to the goal.")
        if corners is None or is_near(start, stop, (1e-4, 1e-4)):
            drives.append(Drive(np.array([astuple(start)])))
        else:
            drives.append(Drive(paced(planner, corners, (start.yaw, stop.yaw), period_s)))
        start = drives[-1].goal
    return drives


async def follow(
    base: MobileBase,
    drive: Drive,
    settings: SkillSettings,
    report: Callable[[RobotState, int], None],
) -> str:
    """Stream a drive to the base. Returns FINISHED, at the goal and at rest, or CANCELED.

    Raises `NoWayError` if it is stuck. `report` is given how many rows have been played.
    """
    on_time = (await base.play()).step

    def stop(sensed: RobotState) -> str:
        nonlocal on_time
        report(sensed, stream.played)
        due = Pose(*drive.rows[max(stream.played - 1, 0)].tolist())
        on_time = sensed.step if is_near(sensed.base, due, HELD_UP) else on_time
        is_stuck = sensed.step - on_time > _TO_CATCH_UP
        return CANCELED if base.is_canceled else BLOCKED if is_stuck else ""

    source = Trajectory(drive.rows, settings.chunks.length)
    stream = ChunkStream(base, source, settings.chunks, stop)
    reason = await stream.run() if len(drive.rows) > 1 else FINISHED
    now = await base.play(rest=reason != BLOCKED)
    if reason == CANCELED or (reason == FINISHED and is_near(now.base, drive.goal, ARRIVED)):
        return reason
    # Hold the base where it is, or it would go on pushing.
    await play_motion(base, np.array([astuple(now.base)]), settings)
    await base.play(rest=True)
    raise NoWayError(NO_PROGRESS, "The base is stuck.")
