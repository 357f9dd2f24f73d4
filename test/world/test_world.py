import random

import pytest

from sbench_ros.contract._catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.world._floor_plan import plan_house
from sbench_ros.world._layout import Prop, Stage
from sbench_ros.world._settings import WorldSettings
from sbench_ros.world._snapshot import Snapshot
from sbench_ros.world._state import Edit
from sbench_ros.world._world import World

ROOMS = {"kitchen": ["countertop", "fridge"], "study": ["desk", "drawer", "desk"]}


@pytest.fixture
def build():
    worlds = []

    def build(kinds, rooms=ROOMS, perception="detector", seed=1):
        props = tuple(Prop(f"{kind} {n}", kind, "red") for n, kind in enumerate(kinds))
        settings = WorldSettings(perception=perception, wrist_camera=True, passing_views="room")
        worlds.append(World(Stage(plan_house(seed, rooms), props), settings))
        return worlds[-1]

    yield build
    for world in worlds:
        world.cameras.close()


def add(world, index, receptacle):
    prop = world.simulation.stage.props[index]
    world.simulation.apply(Edit("add", prop.name, receptacle, prop.kind, prop.color))
    return prop.name


def drive(world, room):
    world.simulation.apply(Edit("drive", pose=world.simulation.stage.layout.room_named[room].pose))


@pytest.mark.parametrize("seed", range(6))
def test_in_any_house_objects_rest_where_they_are_put_and_show_from_the_rooms_pose(build, seed):
    dice = random.Random(seed)
    rooms = {
        f"room {n}": dice.choices(list(RECEPTACLE_KINDS), k=dice.randint(1, 3)) for n in range(3)
    }
    layout = plan_house(seed, rooms)
    world = build(dice.choices(list(OBJECT_KINDS), k=len(layout.receptacles)), rooms, seed=seed)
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


@pytest.mark.parametrize("container", ["fridge in kitchen", "drawer in study"])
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
    add(world, 1, "desk in study")
    after = world.look().observation
    assert (after.frames, after.inventory) == (before.frames, before.inventory)


def test_with_camera_perception_places_must_be_read_from_pixels(build):
    world = build(["mug"], perception="camera")
    add(world, 0, "countertop in kitchen")
    listed = world.look().observation.inventory
    assert {item.kind for item in listed} == {"countertop", "fridge", "mug"}
    assert not any(
        item.relation or item.support or item.support_kind or item.door for item in listed
    )
    assert world.look(passing=True).observation.inventory == ()


def test_a_slipping_object_falls_to_the_floor_when_the_base_moves(build):
    world = build(["mug"])
    name = add(world, 0, "countertop in kitchen")
    world.simulation.apply(Edit("hold", name), Edit("slip"))
    assert world.look().observation.holding
    drive(world, "study")
    item = world.state().object_named[name]
    assert (item.support, item.room, item.at_rest) == ("floor", "kitchen", True)
    assert not world.look().observation.holding


def test_what_finds_no_free_spot_is_stacked_and_still_counts(build):
    world = build(["plate"] * 8, {"hall": ["side table"]})
    for index in range(8):
        add(world, index, "side table in hall")
    objects = world.state().objects
    assert {item.support for item in objects} == {"side table in hall"}
    assert len({round(item.position[2], 2) for item in objects}) > 1


def test_a_snapshot_restores_the_same_world_whatever_happened_since(build):
    world = build(["mug", "pen", "egg"])
    mug, pen = add(world, 0, "countertop in kitchen"), add(world, 1, "drawer in study")
    world.simulation.apply(Edit("open", receptacle="drawer in study"), Edit("hold", mug))
    truth = [(item.name, item.support) for item in world.state().objects]
    snapshot = Snapshot.model_validate_json(world.simulation.snapshot().model_dump_json())
    world.begin(snapshot, [])
    first = world.look()
    add(world, 2, "desk 2 in study")
    world.simulation.apply(Edit("put", mug, "desk in study"), Edit("remove", pen))
    world.begin(snapshot, [])
    assert world.look() == first
    assert [(item.name, item.support) for item in first.state.objects] == truth
    assert first.state.receptacle_named["drawer in study"].door == "open"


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
