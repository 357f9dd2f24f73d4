"""Kitchens as iTHOR has them: one body for a run of units, and one for each cabinet's door."""

import math
import random

import numpy as np
import pytest

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import RECOGNISABLE
from sbench_ros.skills.executors.instant import motions
from sbench_ros.skills.targets import resolve
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import GRIPPER, Edit
from sbench_ros.world.world import World
from support.handling import Robot
from world.scenes import ITHOR, House, box, needs_ithor, part, thing

MUG = ObjectSpec("mug", "mug", "red")
BAY = 0.6  # m wide


def units(widths, bottom, top, *, has_worktop, partitions=True):
    """A run of bays from x = 0, so many doors wide each. Sites mark only the front of a floor."""
    edges, middle, half = BAY * np.cumsum([0, *widths]), (bottom + top) / 2, (top - bottom) / 2
    length = edges[-1] / 2
    boards = [
        box((x, middle, 0), (0.01, half, 0.3)) for x in edges[:: 1 if partitions else len(widths)]
    ]
    boards += [box((length, y, 0), (length, 0.01, 0.3)) for y in (bottom, top)]
    boards.append(box((length, middle, -0.3), (length, half, 0.01)))
    sites = [
        f'<site pos="{x + BAY * n / 2} {bottom + 0.1} 0.1" size="{BAY * n / 2 - 0.03} 0.08 0.17"/>'
        for x, n in zip(edges, widths, strict=False)
    ]
    sites += [f'<site pos="{length} {top + 0.05} 0" size="{length} 0.04 0.28"/>'] * has_worktop
    return part(1, "".join(boards + sites))


def leaf(index, bottom, top):
    """The door before the index-th stretch of a run, hinged left and right in turn."""
    side = 1 if index % 2 else -1
    size = (BAY / 2 - 0.003, (top - bottom) / 2 - 0.012, 0.01)
    panel = box((-side * BAY / 2, (bottom + top) / 2, 0), size)
    joint = f'axis="0 {side} 0" range="0 1.57"'
    return part(1, panel, joint, f'pos="{BAY * (index + (side + 1) / 2)} 0 0.315"')


def kitchen(
    folder, widths, *, yaw=0.0, counter="StandardCounterHeightWidth", doors=None, partitions=True
):
    """A shut room with a solid ceiling, turned about the origin. Returns it, and how to place."""
    house, length = House(folder), BAY * sum(widths)

    def at(x, z, height=0.0):
        turned = complex(x - length / 2, 2.15 - z) * np.exp(1j * yaw)
        return turned.real, turned.imag, height

    walls = [box((x, 1.25, 0), (0.05, 1.25, 2.55)) for x in (-2.55, 2.55)]
    walls += [box((0, 1.25, z), (2.55, 1.25, 0.05)) for z in (-2.55, 2.55)]
    for category, content in (
        ("Wall", "".join(walls)),
        ("Ceiling", box((0, 2.52, 0), (2.6, 0.02, 2.6))),
    ):
        house.add(category, content, (0, 0, 0), yaw=yaw)
    house.add(
        counter, units(widths, 0.1, 0.9, has_worktop=True, partitions=partitions), at(0, 0), yaw=yaw
    )
    house.add("UpperCabinets", units([1], 1.5, 2.1, has_worktop=False), at(0, 0), yaw=yaw)
    for index in range(sum(widths)) if doors is None else doors:
        house.add("Cabinet", leaf(index, 0.1, 0.9), at(0, 0), yaw=yaw)
    house.add("Cabinet", leaf(0, 1.5, 2.1), at(0, 0), yaw=yaw)
    return house, at


@pytest.fixture
def seeing():
    """Opens a layout in the built-in world."""
    worlds = []

    def seeing(layout, props=(MUG,)):
        worlds.append(World(SceneSpec(layout, tuple(props)), WorldSettings()))
        return worlds[-1]

    yield seeing
    for world in worlds:
        world.close()


def pixels_of(world, prop):
    return world.cameras.largest_views(world.state())[world.simulation.scene.props[prop]]


def run(world, name, target):
    state, layout = world.state(), world.simulation.scene_spec.layout
    target = layout.object_id(target) if name == "pick" else layout.receptacle_id(target)
    skill = Skill(name, target)
    for motion in motions(skill, resolve(skill, state, layout), state, layout):
        world.simulation.apply(*motion.edits)


@pytest.mark.parametrize("seed", range(4))
def test_each_bay_is_a_cabinet_that_holds_all_that_is_behind_its_doors(tmp_path, seeing, seed):
    rng = random.Random(seed)
    widths = rng.sample([1, 1, 2, 2], 4)
    counter = ["StandardCounterHeight2(1)", "polySurface12", "FP7_BaseUnits", "Mesh"][seed]
    house, at = kitchen(tmp_path, widths, yaw=rng.uniform(-3, 3), counter=counter)
    bay = rng.randrange(4)
    house.add("Egg", thing(), at(BAY * sum(widths[:bay]) + 0.2, -0.22, 0.11), loose=True)
    house.add("Plate", thing(), at(0.3, 0.1, 1.51), loose=True)
    house.add("Apple", thing(), at(1.5, 0, 0.91), loose=True)
    layout = read_scene(house.write(), {})

    countertop, *cabinets = layout.receptacles
    assert countertop.name == "countertop in kitchen"
    assert [(p.kind, len(p.doors)) for p in cabinets] == [("cabinet", n) for n in (*widths, 1)]
    assert layout.doubts == ()
    world = seeing(layout)
    expected = {"apple": countertop.name, "egg": cabinets[bay].name, "plate": cabinets[-1].name}
    assert {n.prop.kind: n.support for n in layout.natives} == expected
    assert {o.kind: o.support for o in world.state().objects} == expected
    assert {o.kind for o in world.state().objects if not o.hidden} == {"apple"}

    world.simulation.apply(Edit("add", "mug", cabinets[bay].name, "mug", "red"))
    run(world, "open", cabinets[bay - 1].name)
    assert world.state().object_named["mug"].hidden
    run(world, "open", cabinets[bay].name)
    assert pixels_of(world, MUG) >= RECOGNISABLE


def test_bays_without_partitions_are_cabinets_of_their_own_even_beside_an_open_one(tmp_path):
    house, _ = kitchen(tmp_path, [1, 1, 1], doors=[0, 1], partitions=False)
    _, first, second, _ = read_scene(house.write(), {}).receptacles
    assert [(len(p.doors), len(p.regions)) for p in (first, second)] == [(1, 1), (1, 1)]
    assert not first.footprint.shrunk(0.01).overlaps(second.footprint)


def test_a_half_open_bay_is_no_cabinet_and_is_reported(tmp_path):
    house, _ = kitchen(tmp_path, [2, 1], doors=[0, 2])
    layout = read_scene(house.write(), {})
    assert [len(p.regions) for p in layout.receptacles] == [1, 1, 1]
    doors, unused = layout.doubts
    assert "close no marked space" in doors.cause
    assert [body.split("_")[2] for body in doors.bodies] == ["1"]
    assert unused.bodies == (layout.receptacles[0].body,)


def test_at_a_long_counter_the_robot_stands_before_what_it_handles(tmp_path, seeing):
    layout = read_scene(kitchen(tmp_path, [2, 2, 2, 1], yaw=0.4)[0].write(), {})
    counter, cabinet, *_ = layout.receptacles
    mugs = [ObjectSpec(f"mug {n}", "mug", "red") for n in range(10)]
    world, poses = seeing(layout, mugs), set()

    def distance_to(mug):
        state = world.state()
        return math.dist(state.object_named[mug.name].position[:2], (state.pose.x, state.pose.y))

    for mug in mugs:
        world.simulation.apply(Edit("add", mug.name, cabinet.name, "mug", "red"))
        world.simulation.apply(Edit("hold", mug.name))
        run(world, "place", counter.name)
        poses.add(world.state().pose)
        assert world.state().object_named[mug.name].support == counter.name
        assert distance_to(mug) < 1.3
    assert poses == {stand.pose for stand in counter.stands}
    assert len(poses) == 3
    for mug in mugs[::4]:
        run(world, "pick", mug.name)
        assert world.state().pose in poses
        poses.remove(world.state().pose)
        world.simulation.apply(Edit("remove", mug.name))


@needs_ithor
def test_in_ithor_what_is_shut_in_shows_from_nowhere_though_a_partition_is_missing(seeing):
    layout = read_scene(ITHOR, {})
    world = seeing(layout)
    for name in ("cabinet in kitchen", "cabinet 2 in kitchen"):
        world.simulation.restore(None, Edit("add", "mug", name, "mug", "red"))
        for pose in {stand.pose for piece in layout.receptacles for stand in piece.all_stands}:
            world.simulation.apply(Edit("drive", pose=pose))
            assert pixels_of(world, MUG) == 0
        run(world, "open", name)
        assert pixels_of(world, MUG) >= RECOGNISABLE


@needs_ithor
@pytest.mark.soak
def test_in_ithor_scripted_skills_work_at_the_counter_and_a_cabinet():
    robot = Robot(read_scene(ITHOR, {}), ["cup"])
    robot.begin({"cup": "countertop in kitchen"})
    cabinet = "cabinet 2 in kitchen"
    for verb, target in (
        ("pick", "cup"),
        ("open", cabinet),
        ("place", cabinet),
        ("close", cabinet),
    ):
        assert robot.do(verb, target), verb
    assert (robot.support("cup"), robot.state.object_named["cup"].hidden) == (cabinet, True)
    robot.begin({"cup": cabinet}, opened=[cabinet])
    assert robot.do("pick", "cup")
    assert robot.support("cup") == GRIPPER
