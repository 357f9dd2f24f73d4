"""Generation in a scene goes by what the frames show."""

from pathlib import Path

import pytest

from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.generation.visibility import unseen_evidence
from sbench_ros.episodes.generator import generate
from support.episodes import script_of
from support.runs import sbench
from world.scenes import House, box, carcass, door, part, site, table, thing, tray


def awkward_house(folder):
    """Four rooms under ceilings. The first two have no wall between them.

    The wardrobe's top is above the camera, and the stand has a rim that hides all flat things.
    """
    house = House(folder)
    for number in range(4):
        house.room(number + 2, 4 * number, 0)
    for y in (0, 4):
        house.wall((0, 16), (y - 0.005, y + 0.005))
    for x, *ys in [(0, 0, 4), (8, 1, 4), (12, 1, 4), (16, 0, 4)]:
        house.wall((x - 0.005, x + 0.005), ys)
    rimmed = table() + "".join(box((0, 0.712, z), (0.6, 0.012, 0.005)) for z in (-0.395, 0.395))
    for category, model, x in (
        ("CounterTop", table(0.8), 1.0),
        ("DiningTable", table(), 3.2),
        ("Sofa", table(), 4.9),
        ("CoffeeTable", table(), 6.8),
        ("Bed", table(), 8.8),
        ("Wardrobe", part(1, box((0, 1.05, 0), (0.4, 1.05, 0.3)) + site(2.1, 0.38, 0.2)), 10.1),
        ("TVStand", rimmed, 11.3),
        ("Desk", table(), 12.8),
        ("Cabinet", carcass() + site(0.1, 0.25, 0.25) + door(), 14.0),
        ("SideTable", table(), 15.2),
    ):
        house.add(category, model, (x, 3.5, 0))
    house.add("", table(0.4, 0.4), (9, 2, 0), lemma="obja")
    house.add("", thing(), (12.5, 3.4, 0.7), loose=True, lemma="obja")
    house.add("ObjaCoffeeMug", thing(), (8.5, 3.4, 0.7), loose=True)
    house.add("Box", tray(0.2, 0.3), (15.2, 3.32, 0.7), loose=True)
    return house.write()


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return awkward_house(tmp_path_factory.mktemp("scene"))


@pytest.fixture(scope="module")
def house(scene):
    return HouseSite.of({"molmospaces": str(scene)}, Path())


def test_a_surface_above_the_camera_is_not_in_view(house):
    in_view = {piece.kind for piece in house.pieces if house.is_in_view(piece)}
    assert {"bed", "desk", "countertop"} <= in_view
    assert "wardrobe" in {piece.kind for piece in house.pieces} - in_view


def test_nothing_happens_in_view_of_the_start_or_concerns_what_is_unknown(house):
    assert house.rooms_in_view("kitchen") == ["kitchen", "living room"]
    for episode in generate("prohibition", 3, 0, 0, house):
        _, *others = house.rooms_in_view(episode["queries"][0]["start_in"])
        places = {step["to"] for step in episode["context"] if "to" in step}
        assert not {house.layout.receptacle_named[name].room for name in places} & {*others}
        assert "scene object 1" in episode["remove"]
    assert "object" in set(house.layout.receptacle_kinds) - {p.kind for p in house.usable}
    assert "mug" not in house.free_kinds


@pytest.mark.parametrize(
    ("place", "unseen"), [("bed", ""), ("wardrobe", "the fork on the wardrobe in bedroom")]
)
def test_evidence_that_no_frame_shows_is_found(tmp_path, scene, place, unseen):
    episode = {
        "format": 1,
        "id": "fork",
        "family": "finding",
        "house": {"molmospaces": str(scene)},
        "objects": {"fork": {"at": place}, "sock": {"at": "wardrobe"}},
        "context": [{"go": "bedroom"}, {"go": "kitchen"}],
        "queries": [{"id": "fork", "say": "Fetch the fork.", "expect": {"held": "fork"}}],
    }
    assert unseen_evidence(script_of(tmp_path, episode)) == unseen


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(3))
def test_a_suite_from_an_awkward_scene_validates(tmp_path, scene, seed):
    flags = "--family", "finding,restoring", "--houses", 1, "--seed", seed, "--distractors", 0
    sbench("generate", "--scene", scene, *flags, "--out", tmp_path / "suite")
    assert "Sound." in sbench("validate", tmp_path / "suite").stdout
