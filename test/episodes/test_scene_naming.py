"""Episodes that were written with a scene's former names still mean the same bodies.

The last release accepted every episode of the sample, and `bodies.json` has the names that it gave.
"""

import gzip
import json
import shutil
from pathlib import Path

import pytest
import yaml

from sbench_ros.core.errors import InputError
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.suite import load_suite
from sbench_ros.world.houses.scene_reader.kinds import ANNOTATIONS
from support.episodes import write
from support.runs import sbench
from world.scenes import ITHOR, needs_ithor

SAMPLE = Path(__file__).parents[1] / "samples/naming-1"
BODIES = json.loads((SAMPLE / "bodies.json").read_text())
CATEGORIES = {"a": "banana", "c": "side table", "d": "bed"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sample's episodes, with annotations beside their scene."""
    root = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("naming") / "assets")
    entries = {letter * 32: {"category": words} for letter, words in CATEGORIES.items()}
    (root / ANNOTATIONS).parent.mkdir(parents=True)
    (root / ANNOTATIONS).write_bytes(gzip.compress(json.dumps(entries).encode()))
    return root / "episodes"


def load(folder, name, **house):
    episode = yaml.safe_load((folder / f"{name}.yaml").read_text())
    episode["house"] |= house
    return load_suite([write(folder.with_name("changed"), episode)])[0]


def bodies_of(episode):
    layout = episode.scene_spec.layout
    fixed = {each.name: each.body for each in (*layout.rooms, *layout.receptacles)}
    return fixed | {native.prop.name: native.body for native in layout.natives}


def kinds_of(episode):
    return {native.prop.name: native.prop.kind for native in episode.scene_spec.layout.natives}


@pytest.mark.parametrize("name", ["room", "first-fit", "spoken", "rival", "twin-a", "twin-b"])
def test_an_episode_whose_names_have_changed_keeps_the_former_ones(folder, name):
    assert bodies_of(load_suite([folder / f"{name}.yaml"])[0]) == BODIES


@pytest.mark.parametrize(
    ("name", "own", "former"),
    [
        ("gone", "cup", "scene obja mug 1"),
        ("renumbered", "kettle", "scene kettle 1"),
        ("label", "parlour", "dining room"),
        ("unknown", "fruit", "scene object 1"),
    ],
)
def test_an_episodes_own_name_stays_with_its_body(folder, name, own, former):
    assert bodies_of(load(folder, name))[own] == BODIES[former]


def test_an_episode_whose_names_mean_the_same_gets_todays(folder):
    today = bodies_of(load(folder, "same"))
    assert {"countertop in bedroom", "bed in bedroom 2", "scene mug 1"} <= today.keys()
    assert today["scene egg 1"] == BODIES["scene egg 1"]


def test_naming_chooses_where_a_name_could_mean_either(folder):
    assert bodies_of(load(folder, "renumbered", naming=2))["kettle"] == BODIES["scene boiler 1"]
    assert bodies_of(load(folder, "same", naming=1)) == BODIES
    with pytest.raises(InputError, match="unknown object of the scene 'obja mug 1'"):
        load(folder, "gone", naming=2)
    site = HouseSite.of({"molmospaces": "../scenes/holodeck/val_7.xml"}, folder)
    assert site.house["naming"] == site.layout.naming == 2


def test_a_name_that_only_today_has_decides_for_both_twins(folder):
    twins = [yaml.safe_load((folder / f"twin-{side}.yaml").read_text()) for side in "ab"]
    for twin, place in zip(twins, ("side table", "countertop"), strict=True):
        twin["objects"]["pen"]["at"] = place
    loaded = load_suite([write(folder.with_name("twins"), *twins)])
    assert [episode.scene_spec.layout.naming for episode in loaded] == [2, 2]


def test_an_object_of_unknown_kind_takes_its_spoken_name_or_its_annotation(folder):
    kinds = kinds_of(load(folder, "unknown"))
    assert (kinds["fruit"], kinds["lighter"]) == ("banana", "lighter")


def test_where_nothing_tells_its_kind_the_message_has_the_line_to_add(folder):
    episode = yaml.safe_load((folder / "same.yaml").read_text())
    episode["queries"][1]["say"] = "Fetch the lighter."
    with pytest.raises(InputError, match="do not say what 'scene object 2' is") as refusal:
        load_suite([write(folder.with_name("changed"), episode)])
    episode["objects"] |= yaml.safe_load(str(refusal.value).partition("as in ")[2])
    (mended,) = load_suite([write(folder.with_name("changed"), episode)])
    assert bodies_of(mended)["scene object 2"] == BODIES["scene object 2"]
    assert kinds_of(mended)["scene object 2"] == "lighter"


@needs_ithor
def test_house_show_says_that_an_episode_has_the_former_names(tmp_path):
    query = {"id": "mug", "start_in": "hallway", "say": "Fetch it.", "expect": {"held": "mug"}}
    episode = {"format": 1, "id": "old", "family": "finding", "queries": [query]}
    objects = {"mug": {"at": "standard island height"}}
    write(tmp_path, episode | {"house": {"molmospaces": str(ITHOR)}, "objects": objects})
    shown = sbench("house", "show", "episode-0.yaml", cwd=tmp_path).stdout
    assert "5. standard island height in hallway: silver\n       mug: red mug" in shown
    assert "These are the former names" in shown
