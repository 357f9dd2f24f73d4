"""What shares a name with a further kind stays as it was before the catalogue had that kind."""

from dataclasses import replace

import pytest
import yaml
from pydantic import TypeAdapter

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.episodes import InputError
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.tidybot import read_tidybot
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.world.backends.loading import bodies_of, load_scene
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.settings import WorldSettings
from support.cases import played
from support.episodes import query, script_of, small, write

BLOCK, VASE = (0.035, 0.03, 0.03), OBJECT_KINDS["vase"].half_size


def with_vase(**changes):
    asked = query(
        add={"vase": {"at": "countertop"}},
        present="vase",
        say="Put the ornaments away.",
        expect={"placed": {"vase": "desk"}},
    )
    return small(queries=[asked], **changes)


def vase_of(scene_spec):
    """Its colour, its size, and whether the world makes it a single block."""
    prop = next(prop for prop in scene_spec.props if prop.kind == "vase")
    body = load_scene(scene_spec, WorldSettings()).model.body(bodies_of(scene_spec)[prop])
    return prop.color, scene_spec.shapes[prop].half_size, body.geomnum[0] == 1


def scored(episode):
    asked = episode.queries[0]
    asked = replace(asked, requests=(replace(asked.requests[0], indicated=""),))
    about = {"arm": "any", "repeat": 0, "perception": "detector", "privileged": False}
    unit = Unit(meta=episode.meta, scene_spec=episode.scene_spec, query=asked, **about)
    return ScoredQuery(unit, asked, played(unit, []))


def test_a_further_kind_has_its_model_and_group(tmp_path):
    episode = script_of(tmp_path, with_vase())
    assert vase_of(episode.scene_spec) == ("blue", VASE, False)
    case = scored(episode)
    assert (case.groups_of("vase"), case.asked_about) == (["ornaments"], {"vase"})


def test_a_stand_in_of_its_name_is_a_grey_block_with_no_group(tmp_path):
    episode = script_of(tmp_path, with_vase(stand_ins=["vase"]))
    assert vase_of(episode.scene_spec) == ("gray", BLOCK, True)
    case = scored(episode)
    assert (case.groups_of("vase"), case.asked_about) == ([], set())
    assert not any(token.sort for token in case.reader.vocabulary.tokens("ornaments tie"))


def test_a_bag_that_lists_no_further_kinds_has_blocks(tmp_path):
    adapter = TypeAdapter(SceneSpec)
    scene_spec = script_of(tmp_path, with_vase(stand_ins=["vase"])).scene_spec
    stored = adapter.dump_json(scene_spec, exclude={"further_kinds"})
    assert vase_of(adapter.validate_json(stored)) == ("gray", BLOCK, True)


def test_twins_share_their_further_kinds(tmp_path):
    twins = load_suite([write(tmp_path, with_vase(id="a", twin="b"), small(id="b", twin="a"))])
    assert [twin.scene_spec.further_kinds for twin in twins] == [("vase",), ("vase",)]


def test_twins_must_agree_on_a_stand_in(tmp_path):
    write(tmp_path, with_vase(id="a", twin="b"), with_vase(id="b", twin="a", stand_ins=["vase"]))
    with pytest.raises(InputError, match="'vase' is no stand-in in"):
        load_suite([tmp_path])


def test_the_tidybot_import_makes_it_a_stand_in(tmp_path):
    scenario = {
        "room": "hall",
        "receptacles": ["desk"],
        "seen_placements": [["vase", "desk"]],
        "unseen_placements": [["apple", "desk"]],
    }
    (file := tmp_path / "scenarios.yml").write_text(yaml.safe_dump([scenario]))
    assert read_tidybot(file)[0]["stand_ins"] == ["unsorted pile", "vase"]
