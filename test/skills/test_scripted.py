"""Scripted skills, played with real contact."""

import math
from collections import Counter
from itertools import islice, product

import numpy as np
import pytest

from sbench_ros.core.catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.core.perception import FLOOR, Pose
from sbench_ros.skills.manipulation import DRIVING_RADIUS, Manipulation
from sbench_ros.world.geometry import hull_of, points_of
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN, Edit
from support.episodes import EXAMPLES
from support.handling import STAND_OFF, Robot, job, moved
from support.molmo import needs_molmo

HOUSE = {"kitchen": ["countertop", "fridge", "box"], "study": ["desk"]}
COUNTER, FRIDGE, BOX = (f"{kind} in kitchen" for kind in HOUSE["kitchen"])
WORLDS = ["builtin", pytest.param("molmospaces", marks=[needs_molmo, pytest.mark.soak])]
# Flat, wide, tall, heavy, and gripped far from the middle.
AWKWARD = ("ruler", "tomato", "spray bottle", "drill", "plate", "teapot", "shirt")


@pytest.fixture(scope="module")
def robot():
    return Robot(HOUSE, ["apple", "pen", *AWKWARD])


def reach(robot):
    """How far the robot and its load stick out from the base's centre."""
    backend, scene = robot.simulation.backend, robot.simulation.scene
    points = [
        points_of(backend.model, backend.data, g)
        for g in backend.parts.solids
        if g != backend.parts.skirt
    ]
    held = [prop for prop in robot.simulation.present if robot.support(prop.name) == GRIPPER]
    points += [hull_of(backend.model, backend.data, scene.props[prop]) for prop in held]
    return np.hypot(*(np.concatenate(points)[:, :2] - (backend.base.x, backend.base.y)).T).max()


@pytest.mark.parametrize(("source", "kind"), list(zip(RECEPTACLE_KINDS, AWKWARD * 2, strict=True)))
def test_an_object_goes_from_any_receptacle_to_another_among_clutter(source, kind):
    assert job(kind, source, seed=0)[1] == ""


@needs_molmo
def test_molmospaces_robot_picks_opens_and_places():
    robot = Robot(HOUSE, ["apple", "pen"], "molmospaces")
    start = robot.begin({"apple": COUNTER, "pen": COUNTER})
    for step in (("pick", "apple"), ("open", FRIDGE), ("place", FRIDGE), ("close", FRIDGE)):
        robot.do(*step)
    assert robot.state.object_named["apple"].hidden
    assert moved(start, robot.state) == ["apple"]


def test_a_load_is_carried_within_the_driving_radius(robot):
    for kind in AWKWARD:
        robot.begin({kind: COUNTER})
        robot.do("pick", kind)
        assert robot.support(kind) == GRIPPER
        assert reach(robot) < DRIVING_RADIUS


def test_a_dropped_object_is_picked_up_from_the_floor(robot):
    robot.simulation.restore(None, Edit("add", "pen", COUNTER, "pen", "red"))
    pose = robot.simulation.backend.base
    robot.simulation.apply(Edit("hold", "pen"), Edit("slip"), Edit("drive", pose=pose))
    robot.simulation.embody()
    assert robot.support("pen") == FLOOR
    robot.do("pick", "pen")
    assert robot.support("pen") == GRIPPER


def test_placing_nothing_or_into_a_closed_container_changes_nothing(robot):
    start = robot.begin({"apple": COUNTER})
    assert robot.do("place", BOX) > 0
    assert moved(start, robot.state) == []
    robot.do("pick", "apple")
    assert robot.do("place", FRIDGE) > 0
    assert robot.support("apple") == GRIPPER
    assert robot.state.receptacle_named[FRIDGE].door == CLOSED


@pytest.mark.parametrize("stand_off", [STAND_OFF, (1.2, 1.5)])
def test_stands_are_in_the_room_and_the_range_and_a_little_off_is_near_enough(robot, stand_off):
    start = robot.begin({"apple": COUNTER})
    handling, simulation = Manipulation("pick", "apple"), robot.simulation
    stands = list(islice(robot.scripted.stands(handling, simulation.snapshot(), stand_off), 4))
    assert len(set(stands)) == 4
    for stand in stands:
        distance = math.dist((stand.x, stand.y), start.object_named["apple"].position[:2])
        assert stand_off[0] <= distance <= stand_off[1]
        assert simulation.scene_spec.layout.room_at(stand.x, stand.y).name == "kitchen"
    robot.tuck()
    simulation.apply(Edit("drive", pose=Pose(stand.x + 0.04, stand.y - 0.04, stand.yaw + 6.4)))
    robot.run(handling)
    assert robot.support("apple") == GRIPPER


def test_there_is_no_stand_for_what_is_out_of_reach(robot):
    robot.begin({"apple": FRIDGE, "pen": "desk in study"})
    assert robot.do("pick", "apple") is None
    assert robot.do("pick", "pen") is None


def test_the_same_snapshot_gives_the_same_actions_whatever_was_planned_before(robot):
    def first_stage():
        robot.begin({"apple": COUNTER, "pen": COUNTER})
        return robot.scripted.script(Manipulation("pick", "pen"), 0.066).next(
            robot.simulation.snapshot()
        )

    first = first_stage()
    robot.do("pick", "apple")
    robot.do("open", FRIDGE)
    assert np.array_equal(first, first_stage())


def test_a_grasp_that_closes_on_nothing_is_tried_once_more(robot):
    robot.begin({"apple": COUNTER})
    simulation = robot.simulation
    script = robot.scripted.script(Manipulation("pick", "apple"), robot.period)
    actions = script.next(simulation.snapshot())
    simulation.apply(Edit("put", "apple", "desk in study"))
    robot.play(actions)
    simulation.apply(Edit("put", "apple", COUNTER))
    assert not simulation.body().gripping
    while (actions := script.next(simulation.snapshot())) is not None:
        robot.play(actions)
    assert robot.support("apple") == GRIPPER


@pytest.mark.parametrize("share", [0.25, 0.4, 0.55, 0.7])
@pytest.mark.parametrize(
    "handling", [Manipulation("pick", "apple"), Manipulation("close", "", FRIDGE)]
)
def test_after_a_cancel_the_arm_tucks_without_disturbing_anything(robot, handling, share):
    start = robot.begin({"apple": FRIDGE, "tomato": FRIDGE}, opened=[FRIDGE])
    simulation = robot.simulation
    robot.tuck()
    stand = next(robot.scripted.stands(handling, simulation.snapshot(), STAND_OFF))
    simulation.apply(Edit("drive", pose=stand))
    actions = robot.scripted.script(handling, robot.period).next(simulation.snapshot())
    robot.play(actions[: int(share * len(actions))])
    simulation.come_to_rest()
    door = simulation.snapshot().doors[FRIDGE]
    robot.tuck()
    simulation.come_to_rest()
    assert len(robot.scripted.tuck(simulation.snapshot(), robot.period)) == 0
    assert simulation.snapshot().doors[FRIDGE] == pytest.approx(door, abs=0.03)
    assert moved(start, robot.state, but=["apple"]) == []
    assert robot.support("apple") in (FRIDGE, GRIPPER)


def test_the_arm_tucks_from_wherever_a_policy_left_it(robot):
    rng, simulation = np.random.default_rng(0), robot.simulation
    stand = simulation.scene_spec.layout.receptacle_named[COUNTER].stand
    for _ in range(12):
        robot.begin({})
        simulation.apply(Edit("drive", pose=stand))
        simulation.actuate([*rng.uniform(*simulation.arm_limits.T), rng.random()], 500)
        simulation.come_to_rest()
        robot.tuck()
        simulation.come_to_rest()
        assert reach(robot) < DRIVING_RADIUS
        assert simulation.body().gripper < 0.05


def test_a_crowded_receptacle_fills_up_without_anything_being_moved():
    kinds = ["shirt", "plate", "hat", "book", "mug", "bread"]
    robot = Robot(HOUSE, kinds)
    robot.begin(dict.fromkeys(kinds, COUNTER), opened=[FRIDGE])
    for kind in kinds:
        before = robot.state
        robot.do("pick", kind)
        robot.do("place", FRIDGE)
        assert robot.support(kind) == FRIDGE
        assert moved(before, robot.state) == [kind]


@pytest.mark.parametrize("world", WORLDS)
def test_the_doors_and_objects_of_a_scene_from_a_file_are_handled_too(world):
    robot = Robot(read_scene(EXAMPLES / "scene" / "flat.xml", {}), [], world)
    robot.begin({})
    robot.go("kitchen")
    robot.do("pick", "scene potato 1")
    for room, name in (("kitchen", "fridge in kitchen"), ("bedroom", "drawer 2 in bedroom")):
        robot.go(room)
        robot.do("open", name)
        assert robot.state.receptacle_named[name].door == OPEN
    robot.do("place", name)
    robot.do("close", name)
    assert robot.state.object_named["scene potato 1"].hidden


@pytest.mark.soak
def test_every_object_can_be_taken_from_and_put_at_every_receptacle():
    pairs = list(product(OBJECT_KINDS, RECEPTACLE_KINDS))
    faults = {pair: fault for pair in pairs if (fault := job(*pair, seed=7)[1])}
    for (kind, source), fault in faults.items():
        print(f"{kind} from {source}: {fault}")
    verbs = Counter(fault.split()[0] for fault in faults.values())
    print(f"{len(pairs) - len(faults)} of {len(pairs)} errands succeeded; failures: {dict(verbs)}")
    assert max(verbs.values(), default=0) <= 0.03 * len(pairs)
