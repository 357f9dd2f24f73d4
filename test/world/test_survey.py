"""How a scene that is not ours is read."""

import json
from importlib import resources

import pytest

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.core.errors import InputError
from sbench_ros.world.houses.export import export_house
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.scene_reader.categories import categories_from
from sbench_ros.world.houses.scene_reader.natives import measure_asset
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.layout import UNTURNED, SceneSpec
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.simulation import Simulation
from support.molmo import needs_molmo
from world.scenes import House, box, carcass, door, lid, one_room, part, site, table, thing, tray


def flat(folder):
    """Three rooms in a row at negative coordinates. A shut door joins the first two."""
    house = House(folder)
    for number in range(3):
        house.room(number + 2, 4 * number - 14, -9)
    for y in (-9, -5):
        house.wall((-14, -2), (y - 0.005, y + 0.005))
    for x, *ys in [(-14, -9, -5), (-10, -9, -7.5), (-10, -6.5, -5), (-6, -9, -5), (-2, -9, -5)]:
        house.wall((x - 0.005, x + 0.005), ys)
    leaf = part(1, box((0, 1, 0), (0.5, 1, 0.02)), 'axis="0 1 0" range="0 1.57"')
    house.add("Doorway", leaf, (-10, -7, 0), yaw=1.5708)
    house.add("Fridge", carcass() + site(0.1, 0.25, 0.25) + door(), (-13, -5.5, 0))
    house.add("Bed", table(), (-8, -5.6, 0), loose=True)
    house.add("Bed", table(), (-4, -7, 0), yaw=0.5)
    house.add("Apple", thing(), (-4, -7, 0.7), loose=True)
    return house


def state_of(layout):
    return Simulation(SceneSpec(layout, ()), WorldSettings()).state(0)


def test_rooms_are_labelled_by_what_stands_in_them_and_joined_by_doorways(tmp_path):
    layout = read_scene(flat(tmp_path).write(), {})
    assert [room.name for room in layout.rooms] == ["kitchen", "bedroom", "bedroom 2"]
    assert list(layout.receptacle_named) == [
        "fridge in kitchen",
        "bed in bedroom",
        "bed in bedroom 2",
    ]
    assert layout.passages == (("kitchen", "bedroom"),)
    for room in layout.rooms:
        assert layout.room_at(room.pose.x, room.pose.y) == room
    for piece in layout.receptacles:
        assert layout.room_at(piece.stand.x, piece.stand.y).name == piece.room
    (apple,) = state_of(layout).objects
    assert (apple.name, apple.color, apple.room) == ("scene apple 1", "green", "bedroom 2")
    assert apple.support == "bed in bedroom 2"


def test_a_label_is_overridden_by_the_inferred_one_or_by_the_rooms_body(tmp_path):
    scene = flat(tmp_path).write()
    layout = read_scene(scene, {"bedroom 2": "nursery", "room 2": "pantry"})
    assert [room.name for room in layout.rooms] == ["pantry", "bedroom", "nursery"]
    with pytest.raises(InputError, match="unknown room 'bedrom'; the nearest is 'bedroom'"):
        read_scene(scene, {"bedrom": "nursery"})
    with pytest.raises(InputError, match="two rooms would be called 'kitchen'"):
        read_scene(scene, {"bedroom": "kitchen"})


def test_a_scene_without_room_bodies_is_one_room_with_a_floor(tmp_path):
    house = House(tmp_path)
    house.add("Floor", box((0, 0, 0), (2, 0.01, 2)), (0, 0, 0))
    house.add("CounterTop", table(), (0, 1.5, 0))
    house.add("Mug", thing(), (1, -1, 0.01), loose=True)
    layout = read_scene(house.write(), {})
    assert [room.name for room in layout.rooms] == ["kitchen"]
    assert [(item.room, item.support) for item in state_of(layout).objects] == [
        ("kitchen", "floor")
    ]


def test_a_floor_may_be_a_plane(tmp_path):
    house = House(tmp_path)
    house.add("Desk", table(), (0, 1, 0))
    house.extra = (
        '<worldbody><body name="room_1"><geom type="plane" size="2 2 1"/></body></worldbody>'
    )
    (room,) = read_scene(house.write(), {}).rooms
    assert (room.name, room.bounds.x_min, room.bounds.y_max) == ("study", -2, 2)


def test_bowls_and_laptops_are_objects_for_all_their_sites_and_lids(tmp_path):
    house = one_room(tmp_path)
    house.add("Bowl", tray(), (0.7, 1, 0.7), loose=True)
    house.add("Egg", thing(), (0.7, 1, 0.71), loose=True)
    laptop = house.add("Laptop", tray() + lid(-1.7), (1.3, 1, 0.7), loose=True)
    joint = laptop.replace("_0_2", "_1_2_joint")
    house.extra = (
        f'<actuator><motor joint="{joint}"/></actuator><sensor><jointpos joint="{joint}"/></sensor>'
    )
    layout = read_scene(house.write(), {})
    assert layout.receptacle_kinds == ["dining table"]
    assert {item.kind: item.support for item in state_of(layout).objects} == dict.fromkeys(
        ["bowl", "egg", "laptop"], "dining table in dining room"
    )


@pytest.mark.parametrize(
    ("category", "lemma", "listed", "kind"),
    [
        ("AlarmClock", "alarmclock", False, "alarm clock"),
        ("SoapBottle", "soapdispenser", False, "soap bottle"),
        ("DeskLamp", "tablelamp", False, "desk lamp"),
        ("Potato", "Irishpotato", False, "potato"),
        ("Vase", "obja", False, "object"),
        ("", "fabric", True, "cloth"),
        ("wind-up_Robot", "obja", True, "wind up robot"),
        ("Gadget_259ce641d5d44c6ab570bf4e53a4270e_1_0_7", "obja", True, "gadget"),
    ],
)
def test_a_kind_is_plain_words_whatever_the_names(tmp_path, category, lemma, listed, kind):
    house = one_room(tmp_path)
    house.add(category, thing(), (1, 1, 0.7), loose=True, lemma=lemma, listed=listed)
    assert [native.prop.name for native in read_scene(house.write(), {}).natives] == [
        f"scene {kind} 1"
    ]


def test_a_long_loose_thing_is_an_object_only_if_it_has_a_group(tmp_path):
    house = one_room(tmp_path)
    for y, category in enumerate(["BaseballBat", "Plank"]):
        house.add(category, box((0, 0.03, 0), (0.45, 0.03, 0.03)), (3, y + 2, 0), loose=True)
    assert [native.prop.kind for native in read_scene(house.write(), {}).natives] == [
        "baseball bat"
    ]


@needs_molmo
def test_every_category_of_molmospaces_is_listed():
    listing = resources.files("molmo_spaces") / "resources" / "asset_id_to_object_type.json"
    ours = {name.lower() for name in categories_from().categories}
    assert {name.lower() for name in json.loads(listing.read_text()).values()} <= ours


def test_a_users_categories_add_to_ours_and_replace_them(tmp_path):
    house = one_room(tmp_path)
    house.add("Workbench", table(0.3, 0.3), (3, 3, 0))
    for x, category in enumerate(["Apple", "Egg", "Mug"]):
        house.add(category, thing(), (0.8 + x / 5, 1, 0.7), loose=True)
    (tmp_path / "more.yaml").write_text(
        "categories: {apple: {kind: Quince, group: fruit}, Mug: {ignore: true},"
        " work_bench: {kind: bench}}\nrooms: {workshop: {bench: 9}}"
    )
    layout = read_scene(house.write(), {}, tmp_path / "more.yaml")
    assert set(layout.receptacle_named) == {"bench in workshop", "dining table in workshop"}
    assert {n.prop.kind: n.group for n in layout.natives} == {"quince": "fruit", "egg": "food"}


def test_an_exported_house_surveys_back_to_its_own_layout(tmp_path):
    kinds = list(RECEPTACLE_KINDS)
    ours = plan_house(3, {f"wing {n}": [*kinds[n::4], "desk"] for n in range(4)})
    theirs = read_scene(export_house(ours, tmp_path / "house.xml"), {})
    assert list(theirs.room_named) == list(ours.room_named)
    assert theirs.passages == ours.passages
    assert theirs.receptacle_named.keys() == ours.receptacle_named.keys()
    for name, piece in ours.receptacle_named.items():
        found = theirs.receptacle_named[name]
        for field in ("kind", "room", "body", "relation", "doors", "starts_open"):
            assert getattr(found, field) == getattr(piece, field), name
        assert found.footprint.centre == pytest.approx(piece.footprint.centre, abs=0.03), name
        assert found.position[2] == pytest.approx(piece.position[2], abs=0.01), name


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("val_7.xml", None, "no such file"),
        ("val_7.xml", b"", "MuJoCo cannot load it"),
        ("val_7.xml", b"\xff\xd8\x00 a picture", "MuJoCo cannot load it"),
        ("val_7.xml", b"<mujoco><worldbody>", "MuJoCo cannot load it"),
        ("val_7.xml", b"<mujoco/>", "no receptacle"),
        (
            "val_7.xml",
            b'<mujoco><worldbody><body><geom size="2000"/></body></worldbody></mujoco>',
            "in metres",
        ),
        ("paint.png", None, "assets may not be installed"),
        ("val_7_metadata.json", None, "val_7_metadata.json, is not beside it"),
        ("val_7_metadata.json", b"{", "not valid JSON"),
        ("val_7_metadata.json", b"[]", "expected"),
        ("val_7_metadata.json", b'{"objects": {"a": 3}}', "objects.a: expected"),
        ("val_7_metadata.json", b'{"objects": {"a": {"category": [1]}}}', "objects.a: expected"),
        ("val_7_metadata.json", b'{"objects": {}, "sbench_ros": 1}', "labels must map"),
        (
            "val_7_metadata.json",
            b'{"objects": {}, "sbench_ros": {"labels": {"room_2": 5}}}',
            "labels must map",
        ),
    ],
)
def test_a_malformed_scene_is_refused_with_the_cause(tmp_path, file, content, message):
    scene = one_room(tmp_path).write()
    (tmp_path / file).unlink()
    if content is not None:
        (tmp_path / file).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_scene(scene, {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<body", "MuJoCo cannot load it"),
        ("", "must have a geom that collides"),
        ("<body/>", "must have a geom that collides"),
        ('<body><geom size="0.1" contype="0" conaffinity="0"/></body>', "a geom that collides"),
        ('<body><geom size="0.1" mass="0"/></body>', "cannot be a loose object"),
        ('<body><geom type="plane" size="1 1 1"/></body>', "cannot be a loose object"),
    ],
)
def test_a_malformed_asset_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "asset.xml").write_text(f"<mujoco><worldbody>{content}</worldbody></mujoco>")
    with pytest.raises(InputError, match=message):
        measure_asset(tmp_path / "asset.xml", UNTURNED)
