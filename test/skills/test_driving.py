"""Paths, their timing, steering and approach poses, without a graph."""

import asyncio
import math
from dataclasses import astuple, replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.core.perception import Pose
from sbench_ros.skills.chunk_stream import FINISHED, RobotState
from sbench_ros.skills.executors.vla_approach import approach_poses, is_within_reach
from sbench_ros.skills.manipulation import DRIVING_RADIUS, Manipulation
from sbench_ros.skills.navigation.driving import (
    ARRIVED,
    NO_PROGRESS,
    NO_VALID_PATH,
    Drive,
    NoWayError,
    follow,
    is_near,
    plan_drives,
    point_at,
    stop_for,
)
from sbench_ros.skills.navigation.path_planner import TIGHTEST, path_planner_for
from sbench_ros.skills.navigation.path_timing import RAMP, SPEED, TURN
from sbench_ros.skills.navigation.velocity_follower import VelocityFollower
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.settings import MOUNTS, WorldSettings
from sbench_ros.world.simulation import Simulation
from sbench_ros.world.state import Edit
from sbench_ros.world.world import World
from support.episodes import EXAMPLES
from support.molmo import needs_molmo, stand_in_robot

KINDS = list(RECEPTACLE_KINDS)
HOUSE = plan_house(3, {"one": KINDS[::3], "two": KINDS[1::3], "three": KINDS[2::3]})
OPENED = {piece.name: 1.0 for piece in HOUSE.receptacles if piece.doors}
SMALL = plan_house(1, {"kitchen": ["fridge"], "hall": []})
PERIOD, RANGE = 0.066, (0.4, 1.0)


def piece_of(kind, layout=HOUSE):
    return next(piece for piece in layout.receptacles if piece.kind == kind)


def true_gaps(layout, rows):
    boxes = [*layout.obstacles, *(piece.footprint for piece in layout.receptacles)]
    return np.array([min(box.distance(*row[:2]) for box in boxes) for row in rows])


def rows_between(ground, start, goal):
    return plan_drives(ground, start, [goal], PERIOD)[0].rows


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.booleans())
def test_a_drive_is_smooth_clear_and_exact(seed, is_open):
    ground, random = (
        path_planner_for(HOUSE, OPENED if is_open else {}, {}),
        np.random.default_rng(seed),
    )
    spots = ground.map.centres(np.argwhere(ground.map.gaps >= DRIVING_RADIUS + 0.03))
    spots = random.choice(spots[spots[:, 1] < 1.3], 2) + random.uniform(-0.02, 0.02, (2, 2))
    start, goal = (Pose(*spot, random.uniform(-10, 10)) for spot in spots)
    rows = rows_between(ground, start, goal)
    assert is_near(Pose(*rows[-1]), goal, (1e-9, 1e-9))
    speeds = np.diff([astuple(start), astuple(start), *rows, rows[-1]], axis=0) / PERIOD
    assert np.hypot(*speeds[:, :2].T).max() <= SPEED + 1e-6
    assert np.abs(speeds[:, 2]).max() <= TURN + 1e-6
    assert np.abs(speeds[:, 2]).sum() * PERIOD <= math.pi + 1e-6
    assert np.hypot(*np.diff(speeds[:, :2], axis=0).T).max() / PERIOD <= 2 * SPEED / RAMP
    assert true_gaps(HOUSE, rows[::3]).min() >= DRIVING_RADIUS - 0.03
    assert ground.map.gap_at(rows[:, :2]).min() >= DRIVING_RADIUS - 0.03


@pytest.mark.parametrize("kind", ["fridge", "drawer"])
def test_an_open_door_is_driven_round(kind):
    layout = plan_house(0, {"room": [kind]})
    box, name = layout.receptacles[0].footprint, layout.receptacles[0].name
    wider = replace(layout.rooms[0], floor=(layout.rooms[0].bounds.shrunk(-1),))
    layout = replace(layout, rooms=(wider,), obstacles=())
    start, goal = Pose(box.x_min - 0.6, box.y_min - 0.55), Pose(box.x_max + 0.6, box.y_min - 0.55)
    shut, opened = (path_planner_for(layout, {name: share}, {}) for share in (0.0, 1.0))
    assert opened.map.gap_at(rows_between(shut, start, goal)[:, :2]).min() < TIGHTEST
    assert opened.map.gap_at(rows_between(opened, start, goal)[:, :2]).min() >= TIGHTEST


@pytest.mark.parametrize("gap", [-0.05, 0.03, 0.25])
def test_a_start_against_furniture_backs_away_before_it_turns(gap):
    box = piece_of("countertop").footprint
    start = Pose(box.centre[0], box.y_min - gap, math.pi / 2)
    rows = rows_between(
        path_planner_for(HOUSE, {}, {}), start, replace(HOUSE.rooms[0].pose, yaw=0.0)
    )
    gaps = true_gaps(HOUSE, rows)
    assert (np.diff(gaps[gaps < TIGHTEST]) >= 0).all()
    assert np.abs(rows[gaps < 0.27, 2] - start.yaw).max() < 0.05


@pytest.mark.parametrize(("width", "passes"), [(0.7, True), (0.5, False)])
def test_a_narrow_door_is_passed_only_if_the_base_fits(width, passes):
    x = SMALL.rooms[0].bounds.x_max
    jambs = Box(x - 0.05, x + 0.05, -1, -width / 2), Box(x - 0.05, x + 0.05, width / 2, 1)
    layout = replace(SMALL, obstacles=SMALL.obstacles + jambs)
    ground, start, goal = path_planner_for(layout, {}, {}), Pose(0.6, 0.4), Pose(x + 1, -0.4)
    if passes:
        assert true_gaps(layout, rows_between(ground, start, goal)).min() >= TIGHTEST
        return
    with pytest.raises(NoWayError) as refusal:
        rows_between(ground, start, goal)
    assert refusal.value.args[0] == NO_VALID_PATH


def test_the_base_stops_beside_a_viewpoint_where_it_does_not_fit():
    layout = HOUSE.for_mount(MOUNTS["molmospaces"])
    ground, stand = path_planner_for(layout, OPENED, {}), piece_of("drawer", layout).stand
    stop = stop_for(ground, stand, is_embodied=True)
    assert ground.gap(point_at(stand)) < TIGHTEST < DRIVING_RADIUS <= ground.gap(point_at(stop))
    assert is_near(stop, stand, (0.5, 0))
    elsewhere = replace(stand, x=stand.x + 0.01)
    assert stop_for(ground, elsewhere, is_embodied=True) == elsewhere


def test_every_stand_of_a_surveyed_scene_can_be_driven_to():
    layout = read_scene(EXAMPLES / "scene/flat.xml", {})
    ground = path_planner_for(layout, {p.name: 1.0 for p in layout.receptacles if p.doors}, {})
    poses = [*(piece.stand for piece in layout.receptacles), *(room.pose for room in layout.rooms)]
    for pose in poses[:-1]:
        rows = rows_between(ground, poses[-1], stop_for(ground, pose, is_embodied=False))
        assert min(box.distance(*r[:2]) for box in layout.obstacles for r in rows[::4]) > 0.28


@settings(max_examples=8)
@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats()), min_size=1, max_size=4))
def test_no_velocity_breaks_the_limits_or_passes_a_wall(velocities):
    now = RobotState(0, base=SMALL.rooms[0].pose)
    steering, rows = VelocityFollower(path_planner_for(SMALL, {}, {}), now), [astuple(now.base)]
    for velocity in (velocity for velocity in velocities for _ in range(40)):
        steering.tell(velocity)
        rows.append(steering.chunk(now).actions[0])
        now = RobotState(now.step + 1, base=Pose(*rows[-1]))
    speeds = np.diff(rows, axis=0) / PERIOD
    assert np.hypot(*speeds[:, :2].T).max() <= SPEED + 1e-6
    assert np.abs(speeds[:, 2]).max() <= TURN + 1e-6
    assert true_gaps(SMALL, rows).min() > TIGHTEST - 0.01


@pytest.fixture(scope="module")
def simulation():
    return Simulation(SceneSpec(HOUSE, (ObjectSpec("apple", "apple", "red"),)), WorldSettings())


@pytest.mark.parametrize("kind", KINDS)
def test_approach_poses_are_free_within_the_range_and_face_the_target(simulation, kind):
    piece = piece_of(kind)
    start = HOUSE.room_named[piece.room].pose
    simulation.restore(None, *[Edit("open", receptacle=piece.name)] * len(piece.doors))
    simulation.apply(Edit("add", "apple", piece.name, "apple", "red"))
    state = simulation.state(0)
    ground = path_planner_for(HOUSE, dict.fromkeys([piece.name] * len(piece.doors), 1.0), {})
    x, y, _ = state.object_named["apple"].position
    for verb in ("pick", "place"):
        part = Manipulation(verb, "apple", piece.name * (verb == "place"))
        poses = list(islice(approach_poses(HOUSE, part, state, start, RANGE), 2))
        assert poses
        for pose in poses:
            assert HOUSE.room_at(pose.x, pose.y).name == piece.room
            assert len(rows_between(ground, start, pose))
            if verb == "place":
                assert is_within_reach(HOUSE, part, pose, RANGE)
                assert not is_within_reach(HOUSE, part, replace(pose, yaw=pose.yaw + 3), RANGE)
            else:
                assert RANGE[0] <= math.dist((pose.x, pose.y), (x, y)) <= RANGE[1]
                assert pose.yaw == pytest.approx(math.atan2(y - pose.y, x - pose.x))
        here = replace(poses[-1], yaw=poses[-1].yaw + 0.1)
        assert next(approach_poses(HOUSE, part, state, here, RANGE)) == here
        assert not list(approach_poses(HOUSE, part, state, start, (0.0, 0.2)))


@pytest.mark.parametrize("kind", ["fridge", "cabinet", "drawer"])
def test_a_door_is_opened_from_in_front_and_clear_of_its_swing(simulation, kind):
    simulation.restore(None)
    piece, part = piece_of(kind), Manipulation("open", "", piece_of(kind).name)
    start = HOUSE.room_named[piece.room].pose
    best = next(approach_poses(HOUSE, part, simulation.state(0), start, RANGE))
    assert best.y < piece.footprint.y_min
    assert best.yaw == pytest.approx(math.pi / 2, abs=0.5)
    for share in (0.3, 0.7, 1.0):
        assert (
            path_planner_for(HOUSE, {piece.name: share}, {}).gap(point_at(best)) > TIGHTEST + 0.05
        )


class Base:
    """The embodied robot in lockstep, without a graph."""

    is_realtime = is_canceled = False

    def __init__(self, world):
        self.world, self.command = world, world.playback.take

    async def play(self, steps=0, *, images=False, rest=False):
        self.world.run_clock(steps)
        if rest:
            self.world.simulation.come_to_rest()
        return RobotState(self.world.step, base=self.world.backend.base)

    def follow(self, drive):
        return asyncio.run(follow(self, drive, SkillSettings(), lambda *_: None))


@pytest.mark.parametrize(
    "name", ["builtin", pytest.param("molmospaces", marks=[needs_molmo, pytest.mark.soak])]
)
def test_a_physical_base_arrives_precisely_or_is_found_stuck(name):
    robot_dir = "" if name == "builtin" else str(stand_in_robot())
    world = World(
        SceneSpec(SMALL, ()), WorldSettings(world=name, robot_dir=robot_dir, physical=True)
    )
    world.begin(world.simulation.snapshot(), [])
    base, goal = Base(world), Pose(SMALL.rooms[1].pose.x, 0.2, -3.0)
    (drive,) = plan_drives(path_planner_for(SMALL, {}, {}), world.backend.base, [goal], PERIOD)
    assert base.follow(drive) == FINISHED
    assert is_near(world.backend.base, goal, ARRIVED)

    began, now = world.step, astuple(world.backend.base)
    with pytest.raises(NoWayError) as stuck:
        base.follow(Drive(np.linspace(now, np.add(now, (0, -8, 0)), 200)))
    assert stuck.value.args[0] == NO_PROGRESS
    assert world.step - began < 70
    assert world.backend.base.y > SMALL.rooms[1].bounds.y_min + 0.2
    world.backend.close()
