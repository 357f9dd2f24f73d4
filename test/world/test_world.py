"""The contract that both worlds keep, in generated houses and in a scene from a file."""

import io
import math
import random
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from sbench_ros.core.catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.core.perception import EXO, WRIST
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.geometry import matrix_of
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.layout import ObjectSpec
from sbench_ros.world.robot.transforms import moving_transforms, static_transforms
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.state import Edit
from support.episodes import EXAMPLES

# The receptacles that tests name are in the example scene too.
ROOMS = {"kitchen": ["countertop", "fridge"], "bedroom": ["bed", "drawer", "drawer"]}


def props_of(kinds):
    return [ObjectSpec(f"{kind} {n}", kind, "red") for n, kind in enumerate(kinds)]


@pytest.fixture
def scene():
    return read_scene(EXAMPLES / "scene" / "flat.xml", {})


@pytest.fixture(params=["generated", "scene"])
def build(request, open_world, scene):
    layout = scene if request.param == "scene" else plan_house(1, ROOMS)
    return lambda kinds, **settings: open_world(layout, props_of(kinds), **settings)


def add(world, index, receptacle):
    prop = world.simulation.scene_spec.props[index]
    world.simulation.apply(Edit("add", prop.name, receptacle, prop.kind, prop.color))
    return prop.name


def drive(world, room):
    world.simulation.apply(
        Edit("drive", pose=world.simulation.scene_spec.layout.room_named[room].pose)
    )


@pytest.mark.parametrize("seed", range(4))
def test_in_any_house_objects_rest_where_they_are_put_and_show_from_the_rooms_pose(
    open_world, seed
):
    rng = random.Random(seed)
    rooms = {
        f"room {n}": rng.choices(list(RECEPTACLE_KINDS), k=rng.randint(1, 3)) for n in range(3)
    }
    layout = plan_house(seed, rooms)
    world = open_world(layout, props_of(rng.choices(list(OBJECT_KINDS), k=len(layout.receptacles))))
    for index, piece in enumerate(layout.receptacles):
        name = add(world, index, piece.name)
        if RECEPTACLE_KINDS[piece.kind].door:
            world.simulation.apply(Edit("open", receptacle=piece.name))
        drive(world, piece.room)
        item = world.state().object_named[name]
        assert (item.support, item.room, item.at_rest) == (piece.name, piece.room, True)
        seen = {i.id for i in world.look(passing=True).observation.inventory}
        assert layout.receptacle_id(piece.name) in seen
        assert item.id in seen or RECEPTACLE_KINDS[piece.kind].relation == "in"


@pytest.mark.parametrize("container", ["fridge in kitchen", "drawer in bedroom"])
def test_a_closed_container_hides_its_contents_and_keeps_them(build, container):
    world = build(["mug"])
    name = add(world, 0, container)
    drive(world, container.split()[-1])
    for action, listed in [("close", False), ("open", True), ("close", False)]:
        world.simulation.apply(Edit(action, receptacle=container))
        look = world.look()
        assert look.state.object_named[name].support == container
        assert ("mug" in {item.kind for item in look.observation.inventory}) == listed
        assert any("mug" in sentence for sentence in look.log.sightings) == listed


def test_what_is_shut_away_or_in_another_room_changes_no_pixel(build):
    world = build(["mug", "teddy bear"])
    before = world.look().observation
    add(world, 0, "fridge in kitchen")
    add(world, 1, "bed in bedroom")
    after = world.look().observation
    assert (after.frames, after.inventory) == (before.frames, before.inventory)


def test_with_camera_perception_places_must_be_read_from_pixels(build):
    world = build(["mug"], perception="camera")
    add(world, 0, "countertop in kitchen")
    listed = world.look().observation.inventory
    assert {item.kind for item in listed} - {"potato", "bread"} == {"countertop", "fridge", "mug"}
    assert not any(
        item.relation or item.support or item.support_kind or item.door for item in listed
    )
    assert world.look(passing=True).observation.inventory == ()


def test_a_slipping_object_falls_to_the_floor_when_the_base_moves(build):
    world = build(["mug"])
    name = add(world, 0, "countertop in kitchen")
    world.simulation.apply(Edit("hold", name), Edit("slip"))
    assert world.look().observation.holding
    drive(world, "bedroom")
    item = world.state().object_named[name]
    assert (item.support, item.room, item.at_rest) == ("floor", "kitchen", True)
    assert not world.look().observation.holding


def test_what_finds_no_free_spot_is_stacked_and_still_counts(open_world):
    world = open_world(plan_house(1, {"hall": ["side table"]}), props_of(["plate"] * 8))
    for index in range(8):
        add(world, index, "side table in hall")
    objects = world.state().objects
    assert {item.support for item in objects} == {"side table in hall"}
    assert len({round(item.position[2], 2) for item in objects}) > 1


def test_a_snapshot_restores_the_same_world_whatever_happened_since(build):
    world = build(["mug", "pen", "egg"])
    mug, pen = add(world, 0, "countertop in kitchen"), add(world, 1, "drawer in bedroom")
    world.simulation.apply(Edit("open", receptacle="drawer in bedroom"), Edit("hold", mug))
    truth = [(item.name, item.support) for item in world.state().objects]
    snapshot = Snapshot.model_validate_json(world.simulation.snapshot().model_dump_json())
    world.begin(snapshot, [])
    first = world.look()
    add(world, 2, "drawer 2 in bedroom")
    world.simulation.apply(Edit("put", mug, "bed in bedroom"), Edit("remove", pen))
    world.begin(snapshot, [])
    assert world.look() == first
    assert [(item.name, item.support) for item in first.state.objects] == truth
    assert first.state.receptacle_named["drawer in bedroom"].door == "open"


def test_a_scenes_own_objects_rest_where_the_survey_found_them(open_world, scene):
    state = open_world(scene).state()
    for native in scene.natives:
        item = state.object_named[native.prop.name]
        assert (item.support, item.room) == (native.support or "floor", native.room)
        assert item.at_rest
        assert item.position == pytest.approx(native.position, abs=0.003)


@pytest.mark.parametrize("how", ["hold", "remove", "clear"])
def test_what_lay_on_an_object_that_goes_falls_to_the_furniture(open_world, scene, how):
    world = open_world(scene)
    if how == "clear":
        world.begin(world.simulation.snapshot(), [Edit("remove", "scene book 1")])
    else:
        world.simulation.apply(Edit(how, "scene book 1"))
    phone = world.state().object_named["scene cell phone 1"]
    assert (phone.support, phone.at_rest) == ("dining table in living room", True)
    assert phone.position[2] == pytest.approx(0.75, abs=0.003)


def test_a_drawer_takes_its_contents_along_and_opens_alone(build):
    world = build(["mug", "egg"])
    mug, egg = add(world, 0, "drawer in bedroom"), add(world, 1, "drawer 2 in bedroom")
    before = world.state().object_named
    world.simulation.apply(Edit("open", receptacle="drawer in bedroom"))
    after = world.state().object_named
    assert math.dist(before[mug].position, after[mug].position) > 0.3
    assert (after[mug].support, after[mug].hidden) == ("drawer in bedroom", False)
    assert after[egg] == before[egg]
    assert after[egg].hidden


@pytest.mark.parametrize("held", [False, True])
def test_an_object_that_is_removed_during_a_unit_leaves_no_trace(build, held):
    world = build(["mug"])
    counter = world.simulation.scene_spec.layout.receptacle_named["countertop in kitchen"]
    world.simulation.apply(Edit("drive", pose=counter.stand))
    before = world.look()
    name = add(world, 0, "countertop in kitchen")
    world.simulation.apply(*[Edit("hold", name)] * held)
    assert world.look().observation.frames != before.observation.frames
    world.simulation.apply(Edit("remove", name))
    after = world.look()
    assert (after.state, after.observation.frames) == (before.state, before.observation.frames)


def test_histories_that_are_cleared_away_look_the_same(build):
    world, looks = build(["mug", "pen"]), []
    for place in ("countertop in kitchen", "bed in bedroom"):
        world.begin(None, [])
        mug = add(world, 0, "countertop in kitchen")
        world.simulation.apply(Edit("hold", mug), Edit("put", mug, place))
        world.begin(world.simulation.snapshot(), [Edit("remove", mug)])
        add(world, 1, "countertop in kitchen")
        looks.append(world.look())
    assert looks[0] == looks[1]


def test_a_stop_has_a_frame_from_each_camera_and_a_passing_view_has_the_exo_frame(build):
    world = build([])
    frames = world.look().observation.frames
    assert [frame.camera for frame in frames] == [EXO, WRIST]
    assert {Image.open(io.BytesIO(frame.jpeg)).size for frame in frames} == {(WIDTH, HEIGHT)}
    assert world.look(passing=True).observation.frames == frames[:1]


def test_tf_has_only_the_robots_frames_and_leads_to_its_cameras(build):
    world = build([])
    static = static_transforms(world.backend)
    drive(world, "bedroom")
    links = [*static, *moving_transforms(world.backend)]
    arm = [f"fr3_link{number}" for number in range(8)]
    chain = ["map", "odom", "base_footprint", "base_link", *arm, "hand"]
    sensors = [("base_link", "base_scan"), ("base_link", EXO), ("hand", WRIST)]
    tree = [*pairwise(chain), *sensors]
    links.sort(key=lambda link: tree.index((link.parent, link.child)))
    assert [(link.parent, link.child) for link in links] == tree
    poses = {"map": (np.zeros(3), np.eye(3))}
    for link in links:
        origin, axes = poses[link.parent]
        poses[link.child] = origin + axes @ link.translation, axes @ matrix_of(link.rotation)
    base = world.state().pose
    assert poses["base_footprint"][0][2] == 0
    for frame in ("base_footprint", "base_link", "base_scan"):
        assert poses[frame][0][:2] == pytest.approx((base.x, base.y))
        assert poses[frame][1][:, 0] == pytest.approx(
            (math.cos(base.yaw), math.sin(base.yaw), 0), abs=1e-6
        )
    for camera in (EXO, WRIST):
        for found, true in zip(poses[camera], world.backend.camera_pose(camera), strict=True):
            assert found == pytest.approx(true, abs=1e-5)


def test_the_clock_stops_at_each_heartbeat(build):
    world = build([])
    assert [world.run_clock(70), world.run_clock(10), world.run_clock(4)] == [
        (0, False),
        (4, True),
        (0, False),
    ]
    assert world.step == 80


def test_ids_depend_only_on_the_seed_and_the_name():
    ids = [
        plan_house(seed, rooms).object_id("mug")
        for seed, rooms in [(1, ROOMS), (1, {"a": []}), (2, ROOMS)]
    ]
    assert ids[0] == ids[1] != ids[2]
