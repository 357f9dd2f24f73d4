"""A home in the simulator: what its cameras show, and that its turned furniture works."""

import random
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace

import mujoco
import numpy as np
import pytest

from sbench_ros.core.catalogue import COLORS, OBJECT_KINDS
from sbench_ros.core.perception import EXO, FLOOR, WRIST, Pose
from sbench_ros.episodes.generation.homes import draw_home
from sbench_ros.world.geometry import geoms_of
from sbench_ros.world.houses.export import export_house
from sbench_ros.world.houses.home.plan import plan_home
from sbench_ros.world.houses.mjcf import build_house
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.robot.culling import Culling
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import GRIPPER, Edit
from sbench_ros.world.world import World
from support.handling import Robot

SMALL = {"hall": ["desk"], "kitchen": ["fridge", "box"], "study": ["drawer", "piano"]}
KINDS = ("mug", "spoon", "apple", "sock", "pen", "toy car", "hammer", "bowl")


@pytest.fixture(scope="module")
def furnished():
    """A home with two objects at each receptacle, and the snapshot of it with every door open."""
    rng = random.Random(0)
    layout = draw_home(rng).layout
    places = {
        ObjectSpec(f"{kind} at {piece.name}", kind, OBJECT_KINDS[kind].color): piece.name
        for piece in layout.receptacles
        for kind in rng.sample(KINDS, 2)
    }
    world = World(SceneSpec(layout, tuple(places)), WorldSettings())
    added = [Edit("add", prop.name, at, prop.kind, prop.color) for prop, at in places.items()]
    opened = [Edit("open", receptacle=piece.name) for piece in layout.receptacles if piece.doors]
    world.begin(None, added + opened)
    yield world, world.simulation.snapshot()
    world.close()


@pytest.fixture
def world(furnished):
    furnished[0].begin(furnished[1], [])
    return furnished[0]


@pytest.fixture
def layout(world):
    return world.simulation.scene_spec.layout


def test_each_pose_shows_all_the_furniture_and_objects_of_its_room(world, layout):
    scene, faint = world.simulation.scene, []
    for room in layout.rooms:
        world.simulation.apply(Edit("drive", pose=room.pose))
        state = world.state()
        pixels, in_frame = world.cameras.largest_views(state), world.cameras.bodies_in_view()
        for prop, body in scene.props.items():
            item = state.object_named[prop.name]
            assert item.support == prop.name.partition(" at ")[2]
            assert (pixels[body] > 0) == (item.room == room.name), prop
            faint += [prop.name] if 0 < pixels[body] < 400 else []
        own = {piece.name for piece in layout.receptacles if piece.room == room.name}
        assert {name for name, body in scene.furniture.items() if body in in_frame} == own
    assert len(faint) <= 1  # Seen at a slant, a thin object can lie partly behind its neighbour.


def test_no_pose_or_stand_shows_another_room(world, layout):
    model = world.backend.model
    for room in layout.rooms:
        stands = [piece.stand for piece in layout.receptacles if piece.room == room.name]
        for pose in (room.pose, *stands):
            world.simulation.apply(Edit("drive", pose=pose))
            geoms = np.flatnonzero(np.bincount(world.backend.geoms_in_view(EXO).ravel() + 1)) - 1
            places = world.backend.data.geom_xpos[geoms[geoms >= 0]]
            others = [
                g for g, at in zip(geoms, places, strict=True) if room.bounds.distance(*at[:2])
            ]
            assert [model.geom(geom).name for geom in others] == []


def test_furniture_is_named_by_the_colour_that_shows_most(world, layout):
    model, scene = world.backend.model, world.simulation.scene
    world.simulation.apply(
        *(Edit("close", receptacle=p.name) for p in layout.receptacles if p.doors)
    )
    for room in layout.rooms:
        world.simulation.apply(Edit("drive", pose=room.pose))
        pixels = np.bincount(
            world.backend.geoms_in_view(EXO).ravel() + 1, minlength=model.ngeom + 1
        )
        for piece in (piece for piece in layout.receptacles if piece.room == room.name):
            own = np.array(COLORS[piece.color])
            shades, shown = np.array([own, 0.7 * own, 0.55 * own + 0.45]), Counter()
            for geom in geoms_of(model, scene.furniture[piece.name]):
                rgb = model.geom_rgba[geom, :3]
                is_own = np.isclose(shades, rgb).all(axis=1).any()
                shown[piece.color if is_own else tuple(rgb)] += pixels[geom + 1]
            assert shown.most_common(1)[0][0] == piece.color, piece.name


def test_culling_changes_no_pixel(world, layout, monkeypatch):
    rng = random.Random(1)
    poses = [room.pose for room in layout.rooms[:3]]
    poses += [replace(room.pose, yaw=rng.uniform(-3, 3)) for room in layout.rooms]
    poses += [Pose(*gap.centre, rng.uniform(-3, 3)) for gap in layout.doorways[:3]]
    world.simulation.apply(Edit("hold", world.simulation.present[0].name))

    def views():
        for pose in poses:
            world.simulation.apply(Edit("drive", pose=pose))
            cameras = world.cameras
            yield cameras.frame(EXO), cameras.frame(WRIST), cameras.close_ups(world.state())

    culled = list(views())
    monkeypatch.setattr(Culling, "only_within", lambda *_: nullcontext())
    assert list(views()) == culled


def test_an_edit_moves_nothing_else_and_a_dropped_object_lands_in_view(world, layout):
    simulation, rng = world.simulation, random.Random(2)
    for room in layout.rooms:
        before, prop = world.state().object_named, rng.choice(simulation.present)
        drive = Edit("drive", pose=room.pose)
        simulation.apply(Edit("hold", prop.name), drive, Edit("slip"), drive)
        item = world.state().object_named[prop.name]
        assert (item.support, item.room) == (FLOOR, room.name)
        assert simulation.scene.props[prop] in world.cameras.bodies_in_view()
        for piece in (piece for piece in layout.receptacles if piece.room == room.name):
            simulation.apply(Edit("hold", prop.name), Edit("put", prop.name, piece.name))
            assert world.state().object_named[prop.name].support == piece.name
        after = world.state().object_named
        assert [name for name in before if after[name] != before[name]] in ([prop.name], [])


def test_scripted_skills_work_at_turned_furniture():
    layout = plan_home(0, SMALL)
    fridge, drawer = "fridge in kitchen", "drawer in study"
    assert any(layout.receptacle_named[name].yaw for name in (fridge, drawer))
    robot = Robot(layout, ["apple"])
    robot.begin({"apple": fridge})
    robot.go("kitchen")
    robot.do("open", fridge)
    robot.do("pick", "apple")
    assert robot.support("apple") == GRIPPER
    robot.go("study")
    robot.do("open", drawer)
    robot.do("place", drawer)
    assert robot.support("apple") == drawer


def test_an_exported_home_keeps_its_textures_and_reads_as_a_scene(tmp_path):
    layout = plan_home(0, SMALL | {"study": ["drawer"]})
    scene = export_house(layout, tmp_path / "home.xml")
    built, loaded = build_house(layout).compile(), mujoco.MjModel.from_xml_path(str(scene))
    assert np.array_equal(loaded.tex_data, built.tex_data)
    read = read_scene(scene, {}, None)
    assert read.receptacle_named.keys() == layout.receptacle_named.keys()
    assert {frozenset(pair) for pair in read.passages} == set(map(frozenset, layout.passages))
