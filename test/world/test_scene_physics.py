"""In a scene that is not ours, on both worlds: what is shut in is hidden, and what stands stays."""

import re
from dataclasses import replace

import numpy as np
import pytest

from sbench_ros.core.perception import EXO
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.layout import ObjectSpec
from sbench_ros.world.observation_filter import in_the_open
from sbench_ros.world.state import Edit
from world.scenes import box, carcass, door, drawer, lid, one_room, part, site, table, thing, tray

INSIDE, TOP, IN_DRAWER = site(0.1, 0.25, 0.25), site(0.8, 0.25, 0.25), site(0.14, 0.25, 0.25)
SHELF = box((0, 0.39, 0), (0.29, 0.01, 0.29))
SLIDING = 'type="slide" axis="1 0 0" range="0 0.55"'
SPRUNG = 'axis="0 1 0" range="-1.57 0" stiffness="400" springref="-1.5"'
UPPER = SHELF + site(0.4, 0.25, 0.25) + door(bottom=0.4, number=2)

# A category, a model, and the height of an egg in it.
CAN_BE_OPENED = {
    "hinged door": ("Fridge", carcass() + INSIDE + door(), 0.1),
    "sliding door": ("Cabinet", carcass() + INSIDE + door(SLIDING), 0.1),
    "door that swings both ways": (
        "Safe",
        carcass() + INSIDE + door('axis="0 1 0" range="-1.5 1.5"'),
        0.1,
    ),
    "sprung door": ("Oven", carcass() + INSIDE + door(SPRUNG), 0.1),
    "tall wardrobe": ("Wardrobe", carcass(1.9) + INSIDE + door(height=1.9), 0.1),
    "unmarked shelf": ("Fridge", carcass() + INSIDE + SHELF + door(), 0.4),
    "door under a top": ("TVStand", carcass() + INSIDE + TOP + door(), 0.1),
    "drawer": ("Dresser", carcass() + TOP + drawer(IN_DRAWER), 0.14),
    "drawer whose site is the chest's": ("Dresser", carcass() + TOP + IN_DRAWER + drawer(), 0.14),
    "drawer under a door": ("Fridge", carcass() + drawer(IN_DRAWER, height=0.4) + UPPER, 0.14),
    "lid": ("Chest", tray() + lid(), 0.01),
}
SHUT_FOR_GOOD = {
    "no site": ("Safe", carcass() + door(), 0.1),
    "no joint": ("Fridge", carcass() + INSIDE + door(""), 0.1),
    "no bottom": ("Cabinet", carcass(bottom=False) + door(), 0.0),
    "ignored": ("Toaster", carcass() + INSIDE + door(), 0.1),
    "unmarked drawer": ("Dresser", carcass() + TOP + drawer(), 0.14),
    "fixed drawer": ("Dresser", carcass() + TOP + drawer(IN_DRAWER, ""), 0.14),
    "loose box": ("Box", tray() + lid(), 0.01),
}
IN_THE_OPEN = {
    "open shelf": ("ShelvingUnit", carcass() + INSIDE + SHELF, 0.1),
    "open shelf under a door": ("TVStand", carcass() + INSIDE + UPPER, 0.1),
    "under a table": ("Desk", table(), 0.0),
    "deep bin": ("GarbageCan", tray(height=0.4), 0.01),
    "loose box with its lid up": ("Box", tray() + lid(-1.8), 0.01),
    "door that starts open": ("Fridge", carcass() + INSIDE + door(opened=-1.2), 0.1),
}


def with_an_egg(folder, category, model, height):
    house = one_room(folder)
    house.add(category, model, (3, 3, 0), loose=category == "Box")
    house.add("Egg", thing(0.02), (3, 3, height), loose=True)
    return read_scene(house.write(), {})


def lists_the_egg(world):
    return "egg" in {item.kind for item in in_the_open(world.state())}


@pytest.mark.parametrize("case", CAN_BE_OPENED)
def test_an_object_is_listed_only_while_its_container_is_open(open_world, tmp_path, case):
    layout = with_an_egg(tmp_path, *CAN_BE_OPENED[case])
    world, (egg,) = open_world(layout), layout.natives
    assert not lists_the_egg(world)
    for action in ("open", "close"):
        world.simulation.apply(Edit(action, receptacle=egg.support))
        world.begin(world.simulation.snapshot(), [])
        assert lists_the_egg(world) == (action == "open")
        assert world.state().objects[0].support == egg.support
        for joint in layout.receptacle_named[egg.support].doors:
            assert (world.backend.data.joint(joint).qpos[0] != 0) == (action == "open")


@pytest.mark.parametrize("case", SHUT_FOR_GOOD)
def test_what_is_shut_in_for_good_is_left_out_and_nothing_is_put_there(open_world, tmp_path, case):
    layout = with_an_egg(tmp_path, *SHUT_FOR_GOOD[case])
    assert len(layout.sealed) == 1
    assert not lists_the_egg(open_world(layout))
    assert all(len(r.regions) == 1 and r.position[2] > 0.6 for r in layout.receptacles)


@pytest.mark.parametrize("case", IN_THE_OPEN)
def test_what_is_only_covered_is_listed(open_world, tmp_path, case):
    assert lists_the_egg(open_world(with_an_egg(tmp_path, *IN_THE_OPEN[case])))


def test_a_door_that_starts_open_can_be_closed(open_world, tmp_path):
    layout = with_an_egg(tmp_path, *IN_THE_OPEN["door that starts open"])
    world = open_world(layout)
    assert layout.receptacle_named["fridge in kitchen"].starts_open
    world.simulation.apply(Edit("close", receptacle="fridge in kitchen"))
    assert not lists_the_egg(world)


def test_a_top_is_not_behind_the_door_under_it_although_something_hangs_above(tmp_path):
    house = one_room(tmp_path)
    hood = box((0, 1.4, 0), (0.3, 0.02, 0.3))
    house.add("CounterTop", carcass() + INSIDE + TOP + hood + door(), (3, 3, 0))
    house.add("Egg", thing(), (3, 3, 0.8), loose=True)
    assert read_scene(house.write(), {}).natives[0].support == "countertop in kitchen"


def test_a_ceiling_changes_neither_the_survey_nor_the_light(open_world, tmp_path):
    house = one_room(tmp_path)
    house.add("Egg", thing(), (1, 1, 0.7), loose=True)
    house.extra = '<worldbody><light pos="1 -1 1.5" dir="-1 1 -1" type="directional"/></worldbody>'
    roofed = house.write().rename(tmp_path / "val_7_ceiling.xml")
    house.path.write_text(re.sub('<body name="ceiling_2">.*?</body>', "", roofed.read_text()))
    with_it, without = (read_scene(scene, {}) for scene in (roofed, house.path))
    assert replace(with_it, scene="", scene_hash="") == replace(without, scene="", scene_hash="")
    lower_halves = (open_world(each).cameras.pixels(EXO)[184:] for each in (with_it, without))
    assert np.array_equal(*lower_halves)


def test_a_ball_that_would_roll_stays_until_it_is_moved(open_world, tmp_path):
    house = one_room(tmp_path)
    house.add("Bed", part(2, table(), attributes='euler="0 0 0.01"'), (3, 3, 0))
    house.add("BasketBall", box((0, 0.1, 0), (0.1,), "sphere"), (3.3, 3, 0.703), loose=True)
    house.add("Mug", thing(), (1, 1, 0.75), loose=True)
    pen = ObjectSpec("pen", "pen", "red")
    world = open_world(read_scene(house.write(), {}), [pen])
    before = world.state().objects
    assert [(item.support, item.at_rest) for item in before] == [
        ("bed in bedroom", True),
        ("dining table in bedroom", True),
    ]
    assert before[1].position[2] == pytest.approx(0.7, abs=0.002)
    for _ in range(3):
        world.simulation.apply(Edit("add", "pen", "bed in bedroom", "pen", "red"))
        world.begin(world.simulation.snapshot(), [Edit("remove", "pen")])
    assert world.state().objects == before


def test_in_a_clutter_of_150_objects_only_the_one_that_is_taken_moves(open_world, tmp_path):
    house = one_room(tmp_path)
    house.add("CounterTop", table(1.6, 0.5), (2, 3, 0))
    for n in range(150):
        model = box((0, 0.03, 0), (0.03,), "sphere") if n % 3 else thing()
        house.add("Egg", model, (0.55 + n % 25 * 0.12, 2.6 + n // 25 * 0.15, 0.7), loose=True)
    world = open_world(read_scene(house.write(), {}))
    before = set(world.state().objects)
    assert len({item.id for item in before}) == 150
    assert {(item.support, item.at_rest) for item in before} == {("countertop in kitchen", True)}
    world.simulation.apply(Edit("hold", "scene egg 62"))
    world.simulation.apply(Edit("put", "scene egg 62", "dining table in kitchen"))
    (moved,) = set(world.state().objects) - before
    assert (moved.support, moved.at_rest) == ("dining table in kitchen", True)
