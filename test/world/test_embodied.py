"""The robot as a physical thing, in both worlds."""

import math

import numpy as np
import pytest

from sbench_ros.core.perception import EXO, FLOOR, Pose
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.layout import ObjectSpec
from sbench_ros.world.state import GRIPPER, Edit
from support.episodes import EXAMPLES
from world.scenes import box, one_room

HOUSE = plan_house(1, {"kitchen": ["countertop", "fridge"], "bedroom": ["bed", "drawer"]})
KINDS = ("apple", "book", "pen")
COUNTER, DRAWER = "countertop in kitchen", "drawer in bedroom"


def add(kind, receptacle=COUNTER):
    return Edit("add", kind, receptacle, kind, "red")


@pytest.fixture
def simulation(open_world):
    simulation = open_world(HOUSE, [ObjectSpec(kind, kind, "red") for kind in KINDS]).simulation
    simulation.restore(None, add("apple"), add("book"))
    simulation.embody()
    return simulation


def support(simulation, name):
    return simulation.state(0).object_named[name].support


def drive(simulation, goal, speed=0.7):
    start = simulation.body().base
    count = math.ceil(math.dist((start.x, start.y), (goal.x, goal.y)) / speed / 0.066)
    for x, y, yaw in np.linspace((start.x, start.y, start.yaw), (goal.x, goal.y, goal.yaw), count):
        simulation.command_base(Pose(x, y, yaw))
        simulation.actuate(None, 33)
    simulation.come_to_rest()


def test_a_physical_query_leaves_no_trace_in_the_next_unit(simulation):
    def play():
        simulation.restore(None, add("apple"), add("pen", DRAWER))
        simulation.apply(Edit("hold", "apple"), Edit("open", receptacle=DRAWER))
        simulation.apply(Edit("put", "apple", DRAWER))
        return simulation.snapshot(), simulation.backend.pixels(EXO).tobytes()

    first = play()
    simulation.embody()
    assert simulation.backend.pixels(EXO).tobytes() == first[1]
    simulation.actuate([0.3, 0.4, 0, -1.5, 0, 2, 0, 1], 200)
    assert play() == first


def test_the_arm_follows_commands_within_its_limits_and_then_holds(simulation):
    assert simulation.body().arm == pytest.approx(simulation.arm_home)
    simulation.actuate([0.3, -0.4, 0, -1.5, 0, 2, 9, 1], 33)
    simulation.actuate(None, 700)
    body = simulation.body()
    limit = simulation.arm_limits[6, 1]
    assert body.arm == pytest.approx([0.3, -0.4, 0, -1.5, 0, 2, limit], abs=0.01)
    assert body.gripper > 0.95
    assert not body.gripping


def test_the_robot_passes_a_rooms_door_as_the_map_has_it(open_world, tmp_path):
    house = one_room(tmp_path)
    house.add("Doorway", box((0, 1, 0), (0.5, 1, 0.02)), (3, 2, 0))
    simulation = open_world(read_scene(house.write(), {})).simulation
    simulation.apply(Edit("drive", pose=Pose(3, 1.3)))
    simulation.embody()
    drive(simulation, Pose(3, 2.5))
    assert simulation.body().base.y == pytest.approx(2.5, abs=0.01)


def test_a_malformed_action_is_refused_and_so_is_any_for_a_ghost(simulation):
    for action in ([0.0] * 7, [0.0] * 9, [math.nan] * 8, [[0.0] * 8]):
        with pytest.raises(ValueError, match="8 or 11 finite numbers"):
            simulation.actuate(action, 1)
    simulation.restore(None)
    with pytest.raises(RuntimeError, match="embody"):
        simulation.actuate(None, 1)


def test_what_nobody_touches_stays_exactly_where_it_is(open_world):
    simulation = open_world(read_scene(EXAMPLES / "scene" / "flat.xml", {})).simulation
    simulation.apply(Edit("open", receptacle="fridge in kitchen"))
    before = simulation.state(0)
    simulation.embody()
    for _ in range(150):
        simulation.actuate(None, 33)
    after = simulation.state(0)
    assert after.receptacles == before.receptacles
    assert simulation.snapshot().doors["fridge in kitchen"] == pytest.approx(1, abs=0.01)
    for was, now in zip(before.objects, after.objects, strict=True):
        assert (now.support, now.at_rest) == (was.support, True)
        assert math.dist(was.position, now.position) < 0.001


def test_a_gripped_object_survives_driving_and_teleports_and_falls_when_let_go(simulation):
    simulation.apply(Edit("hold", "apple"))
    start = simulation.body().base
    drive(simulation, Pose(start.x - 0.8, start.y - 0.2, start.yaw + 1))
    assert simulation.body().gripping
    simulation.apply(Edit("drive", pose=HOUSE.room_named["bedroom"].pose))
    simulation.come_to_rest()
    held = simulation.state(0).held
    assert (held.name, held.room, simulation.snapshot().held) == ("apple", "bedroom", "apple")

    simulation.actuate([*simulation.body().arm, 0.0], 130)
    falling = simulation.state(0).object_named["apple"]
    assert not simulation.body().gripping
    assert (falling.support, falling.at_rest) == ("", False)
    simulation.come_to_rest()
    assert simulation.state(0).object_named["apple"].position[2] < held.position[2] - 0.2


def test_a_query_that_starts_with_an_object_in_hand_really_grips_it(simulation):
    simulation.restore(None, add("book"), Edit("hold", "book"))
    simulation.restore(simulation.snapshot())
    simulation.embody()
    simulation.actuate(None, 1000)
    assert simulation.body().gripping
    assert support(simulation, "book") == GRIPPER


def test_the_user_can_move_things_while_the_robot_holds_one(simulation):
    simulation.apply(Edit("hold", "apple"))
    simulation.apply(
        Edit("open", receptacle=DRAWER), add("pen", DRAWER), Edit("put", "book", DRAWER)
    )
    simulation.apply(Edit("close", receptacle=DRAWER))
    simulation.actuate(None, 300)
    found = {item.name: (item.support, item.hidden) for item in simulation.state(0).objects}
    assert found == {"apple": (GRIPPER, False), "book": (DRAWER, True), "pen": (DRAWER, True)}

    simulation.apply(Edit("put", "apple", COUNTER), Edit("remove", "pen"))
    simulation.come_to_rest()
    assert [item.support for item in simulation.state(0).objects] == [COUNTER, DRAWER]
    assert not simulation.body().gripping
    assert simulation.body().gripper < 0.05


def test_the_base_turns_the_short_way(simulation):
    base = simulation.body().base
    simulation.apply(Edit("drive", pose=Pose(base.x, base.y, 3.0)))
    simulation.command_base(Pose(base.x, base.y, -3.0))
    simulation.actuate(None, 600)
    assert simulation.body().base.yaw == pytest.approx(math.tau - 3.0, abs=0.01)


def test_a_wall_stops_the_base(simulation):
    simulation.command_base(Pose(simulation.body().base.x, -50.0, math.pi / 2))
    simulation.actuate(None, 1500)
    assert -0.7 < simulation.body().base.y < -0.5
    assert simulation.state(0).room == "kitchen"
    with pytest.raises(RuntimeError, match="cannot leave the house"):
        simulation.apply(Edit("drive", pose=Pose(0.0, -50.0, 0.0)))


def test_an_arm_that_sweeps_a_counter_knocks_things_over(simulation):
    before = simulation.state(0).object_named["book"]
    x, y, _ = before.position
    simulation.apply(Edit("drive", pose=Pose(x, y - 0.68, math.pi / 2)))
    for turn, lean in ((0.9, -0.2), (0.9, 0.55), (-0.9, 0.55)):
        simulation.actuate([turn, lean, 0, -1.3, 0, 2.2, 0, 1], 400)
    simulation.come_to_rest()
    after = simulation.state(0).object_named["book"]
    assert math.dist(before.position, after.position) > 0.05
    assert after.support in (COUNTER, FLOOR)


def test_a_wild_policy_stays_in_the_house(simulation):
    rng = np.random.default_rng(0)
    for _ in range(100):
        simulation.actuate(rng.uniform(-10, 10, 11), 33)
    assert simulation.state(0).room in HOUSE.room_named


def test_unstable_physics_is_an_error_and_not_a_verdict(simulation, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log.
    simulation.backend.data.qvel[-1] = math.inf
    with pytest.raises(RuntimeError, match="unstable"):
        simulation.actuate(None, 33)
    simulation.restore(None, add("apple"))
    assert support(simulation, "apple") == COUNTER
