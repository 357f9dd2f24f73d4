"""The laser against the map, and against what stops the base."""

import math
from dataclasses import replace

import numpy as np
import pytest

from sbench_ros.core.perception import Pose
from sbench_ros.skills.navigation.driving import point_at
from sbench_ros.skills.navigation.laser import ANGLES, MAX_RANGE, scan
from sbench_ros.skills.navigation.path_planner import TIGHTEST, path_planner_for
from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.occupancy import CELL, FREE, occupancy_of
from sbench_ros.world.houses.scene_reader.reader import read_scene
from support.episodes import EXAMPLES

ROOMS = {"kitchen": ["fridge", "cabinet"], "hall": ["drawer"], "study": ["desk"], "den": []}
HOUSE = plan_house(1, ROOMS)


@pytest.fixture(params=["generated", "scene"])
def layout(request):
    return read_scene(EXAMPLES / "scene/flat.xml", {}) if request.param == "scene" else HOUSE


def random_poses(planner, count):
    rng, cells = np.random.default_rng(0), np.argwhere(planner.map.gaps > TIGHTEST + CELL)
    points = planner.map.centres(rng.choice(cells, count)) + rng.uniform(-0.02, 0.02, (count, 2))
    return [Pose(x, y, rng.uniform(-7, 7)) for x, y in points]


def ends_of(pose, ranges):
    angles = ANGLES + pose.yaw
    return point_at(pose) + ranges[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def test_each_beam_crosses_only_floor_and_ends_in_an_obstacle_of_the_map(layout):
    house = occupancy_of(layout)

    def is_floor(points):
        return house.cells[*((points - house.corner) // CELL).astype(int).T] == FREE

    for pose in random_poses(path_planner_for(layout, {}, {}), 15):
        ranges = scan(layout, pose, {}, {})
        reach = ranges.clip(max=MAX_RANGE)
        assert not is_floor(ends_of(pose, reach))[np.isfinite(ranges)].any()
        for share in np.linspace(0, 1, 20):
            assert is_floor(ends_of(pose, share * (reach - 0.003))).all()


def test_the_nearest_return_is_the_gap_that_stops_the_base(layout):
    opened = {piece.name: 1.0 for piece in layout.receptacles if piece.doors}
    planner, shut = path_planner_for(layout, opened, {}), path_planner_for(layout, {}, {})
    poses = [p for p in random_poses(planner, 300) if planner.gap(point_at(p)) < 0.7]
    at_doors = [p for p in poses if planner.gap(point_at(p)) < shut.gap(point_at(p)) - 0.1]
    assert at_doors
    for pose in [*at_doors, *poses[:20]]:
        error = scan(layout, pose, opened, {}).min() - planner.gap(point_at(pose))
        assert -CELL * math.sqrt(2) < error < 0.02


def test_a_door_in_another_room_does_not_show_even_in_plain_sight():
    drawer = HOUSE.receptacle_named["drawer in hall"]
    pose, opened = HOUSE.room_named["kitchen"].pose, {drawer.name: 1.0}
    poses = [replace(pose, x=pose.x + x, y=pose.y + y) for x in (0, 0.5, 1) for y in (0, -0.3)]
    as_one_room = replace(
        HOUSE, receptacles=tuple(replace(piece, room="kitchen") for piece in HOUSE.receptacles)
    )

    def shows(layout):
        return any((scan(layout, p, opened, {}) != scan(layout, p, {}, {})).any() for p in poses)

    assert (shows(as_one_room), shows(HOUSE)) == (True, False)


def test_a_beam_that_meets_nothing_is_infinite():
    hall = replace(HOUSE.rooms[0], floor=(Box(0, 20, 0, 2),))
    ranges = scan(replace(HOUSE, rooms=(hall,), receptacles=(), obstacles=()), Pose(1, 1), {}, {})
    behind, right, ahead, left = ranges[::90]
    assert (behind, right, left) == pytest.approx((1, 1, 1), abs=0.002)
    assert ahead == math.inf
