"""Drawn homes, and the plans of any rooms that a file may ask for."""

import math
import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError
from scipy import ndimage

from sbench_ros.core.catalogue import COLORS, RECEPTACLE_KINDS
from sbench_ros.episodes.generation.homes import draw_home
from sbench_ros.episodes.generation.house_site import area_of
from sbench_ros.episodes.houses import find_house, house_name
from sbench_ros.episodes.schema import House
from sbench_ros.skills.manipulation import DRIVING_RADIUS
from sbench_ros.world.houses.home import plan
from sbench_ros.world.houses.occupancy import CELL, occupancy_of
from sbench_ros.world.houses.packing import free_spot
from sbench_ros.world.layout import Layout

ROOMS = {"hall": ["desk"], "kitchen": ["fridge", "sink"]}


def layout_of(**house):
    return find_house(House.model_validate(house), Path())


def check_plan(layout):
    """Nothing overlaps, the robot can get everywhere, and there is floor to drop things on."""
    for one, other in combinations(layout.rooms, 2):
        assert not one.bounds.overlaps(other.bounds)
    furniture = [piece.footprint for piece in layout.receptacles]
    for index, box in enumerate(furniture):
        assert not any(map(box.overlaps, [*furniture[:index], *layout.obstacles]))
    for piece in layout.receptacles:
        assert layout.room_at(piece.stand.x, piece.stand.y).name == piece.room
    grid = occupancy_of(layout)
    parts, _ = ndimage.label(grid.gaps >= DRIVING_RADIUS - CELL)
    poses = [room.pose for room in layout.rooms] + [piece.stand for piece in layout.receptacles]
    points = [(pose.x, pose.y) for pose in poses] + [gap.centre for gap in layout.doorways]
    reached = set(parts[tuple(((np.array(points) - grid.corner) / CELL).astype(int).T)])
    assert len(reached) == 1
    assert 0 not in reached
    for room in layout.rooms:
        taken = list(room.keep_clear)
        for _ in range(2):
            taken.append(free_spot(room.bounds.shrunk(0.1), (0.125, 0.11), taken))
            assert taken[-1]


@pytest.mark.parametrize("seed", range(4))
def test_a_drawn_home_has_what_a_life_needs(seed):
    site = draw_home(random.Random(seed))
    layout, names = site.layout, site.rooms
    check_plan(layout)
    assert names[0] == "hall"
    assert 8 <= len(names) <= 10
    hall, *others = ([p for p in layout.receptacles if p.room == name] for name in names)
    assert not any(piece.doors for piece in hall)
    assert any(piece.relation == "on" and area_of(piece) >= 0.55 for piece in hall)
    for room in (hall, *others):
        assert len({piece.kind for piece in room}) == len(room) <= 4
        assert {piece.color for piece in room} <= COLORS.keys()
    doors = [sum(bool(piece.doors) for piece in room) for room in others]
    surfaces = [sum(piece.relation == "on" for piece in room) for room in others]
    assert sum(doors) >= 10
    assert sum(map(bool, doors)) >= 6
    assert sum(map(len, others)) - sum(doors) >= 19
    assert min(surfaces) >= 1
    assert sum(count >= 2 for count in surfaces) >= 5

    assert len(layout.passages) >= len(names)  # So there is a loop.
    drives = [layout.rooms_between(*pair) for pair in combinations(names, 2)]
    assert sum(len(between) <= 2 for between in drives) > 0.7 * len(drives)
    assert {room.name for between in drives for room in between} - {"hall"}


@pytest.mark.parametrize(("count", "sizes"), [(1, [0]), (2, [6]), (3, [0, 1]), (12, range(7))])
def test_any_rooms_get_a_plan(count, sizes):
    rng, kinds = random.Random(count), [*RECEPTACLE_KINDS, "piano"]
    rooms = {f"room {n}": rng.choices(kinds, k=rng.choice(sizes)) for n in range(count)}
    layout = layout_of(seed=count, plan="home", rooms=rooms)
    check_plan(layout)
    row = layout_of(seed=count, rooms=rooms)
    assert list(layout.receptacle_named) == list(row.receptacle_named)
    for piece in layout.receptacles:
        assert math.cos(piece.stand.yaw - piece.yaw - math.pi / 2) == pytest.approx(1)


def test_the_plan_depends_only_on_the_seed_and_the_rooms():
    first = layout_of(seed=1, plan="home", rooms=ROOMS)
    plan._plan.cache_clear()
    assert layout_of(seed=1, plan="Home", rooms=ROOMS) == first
    assert layout_of(seed=2, plan="home", rooms=ROOMS).rooms != first.rooms


def test_a_home_has_another_name_than_the_row_of_its_rooms():
    houses = [House(rooms=ROOMS), House(rooms=ROOMS, plan="home")]
    row, home = (house_name(house, find_house(house, Path())) for house in houses)
    assert row.startswith("builtin-0-")
    assert home == row.replace("builtin", "home")


def test_a_scene_takes_no_plan():
    with pytest.raises(ValidationError, match="plan is for generated rooms"):
        House(molmospaces="house.xml", plan="home")


def test_layouts_travel_as_json_and_stored_ones_lack_the_fields_of_homes():
    adapter, home = TypeAdapter(Layout), layout_of(plan="home", rooms=ROOMS)
    assert adapter.validate_json(adapter.dump_json(home)) == home
    row = layout_of(rooms=ROOMS)
    stored = adapter.dump_python(row, mode="json", exclude={"plan", "doorways", "ornaments"})
    for piece in stored["receptacles"]:
        del piece["yaw"]
    assert adapter.validate_python(stored) == row
