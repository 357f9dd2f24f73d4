"""What a scene's bodies are taken to be, and which are deleted."""

import gzip
import json

import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.episodes import check_episode
from sbench_ros.world.houses.furnishing import furnishing_of
from sbench_ros.world.houses.scene_reader.categories import categories_from
from sbench_ros.world.houses.scene_reader.kinds import ANNOTATIONS, Kinds
from sbench_ros.world.houses.scene_reader.reader import read_scene
from support.molmo import needs_molmo
from support.runs import sbench
from world.scenes import box, one_room, table, thing

A, B, C, D = (letter * 32 for letter in "abcd")
TILE = "87bb73dea4a341e5b5ead7543881f47d"


def annotate(root, content):
    (root / ANNOTATIONS).parent.mkdir(parents=True)
    (root / ANNOTATIONS).write_bytes(content)


def packed(**categories):
    entries = {asset: {"category": words} for asset, words in categories.items()}
    return gzip.compress(json.dumps(entries).encode())


def holodeck(root):
    """Two objects and a table that nothing names, and a vase of THOR's."""
    (folder := root / "scenes" / "holodeck-objaverse-val").mkdir(parents=True)
    house = one_room(folder)
    for x, asset in enumerate((A, B)):
        house.add("", thing(), (0.6 + x / 5, 1, 0.7), loose=True, lemma="obja", asset=asset)
    house.add("Vase", thing(), (1.4, 1, 0.7), loose=True)
    house.add("", table(), (3, 3, 0), lemma="obja", asset=C)
    return house


@pytest.mark.parametrize(
    ("lemma", "category", "annotation", "kind", "group"),
    [
        ("objamug", "ObjaMug", None, "mug", "dishes"),
        ("objamug", "", None, "mug", "dishes"),
        ("objapencilsharpener", "ObjaPencilSharpener", None, "pencil sharpener", None),
        ("objapencilsharpener", "", "pencil sharpener", "pencil sharpener", None),
        ("obja", "", "Teddy bear", "teddy bear", "toys"),
        ("obja", "Obja", "printed_circuit.n.01", "printed circuit", None),
        ("obja", "Undefined", "old hand held game console", "hand held game console", None),
        ("obja", "Objaverse", None, "object", None),
        ("obja", f"Obja_{TILE}", "unknown", "object", None),
        ("obja", "", 7, "object", None),
        ("obja", "", "boiler", "boiler", None),
        ("obja", "", "MP3 player", "mp3 player", None),
        ("obja", "", "Rubik's cube", "rubik's cube", None),
        ("obja", "", "t-shirt", "t-shirt", None),
        ("obja", "", "Obja pencil sharpener", "pencil sharpener", None),
        ("obja", "", "dish sponge", "sponge", "toiletries"),
        ("boiler", "", None, "kettle", "dishes"),
        ("cup", "", "trophy", "cup", "dishes"),
    ],
)
def test_a_kind_comes_from_the_first_source_that_says_anything(
    tmp_path, lemma, category, annotation, kind, group
):
    annotate(tmp_path, packed(**{A: annotation}))
    kinds = Kinds(tmp_path / "scenes/any/val_1.xml", categories_from())
    found = kinds.identify(f"{lemma}_{A}_1_0_0", category, "", is_loose=True)
    assert (found.kind, found.category.group) == (kind, group)


def test_an_annotation_is_found_by_the_metadatas_asset_id_from_any_folder(tmp_path):
    house, asset = holodeck(tmp_path), "lFJ0VwgbQvKnYZIJ2u5wLRpLZ6a"
    body = house.add("", thing(), (1.2, 1, 0.7), loose=True, lemma="obja", asset=asset)
    house.objects[body]["asset_id"] = asset
    annotate(tmp_path, packed(**{asset: "lighter"}))
    (episodes := house.write().with_name("episodes")).mkdir()
    layout = read_scene(episodes / ".." / house.path.name, {})
    assert {native.body: native.prop.kind for native in layout.natives}[body] == "lighter"


@needs_molmo
def test_each_of_molmospaces_lemmas_gives_the_kind_of_its_category(tmp_path):
    from molmo_spaces.utils.constants import object_constants

    categories, wrong = categories_from(), {}
    lemmas = object_constants.AI2THOR_OBJECT_TYPE_TO_MOST_SPECIFIC_WORDNET_LEMMA
    for category, lemma in lemmas.items():
        body = f"{lemma.replace('_', '')}_{A}_1_0_0"
        kind = Kinds(tmp_path, categories).identify(body, "", "", is_loose=True).kind
        if categories.lists(category) and kind != categories.look_up(category)[0]:
            wrong[category] = kind
    # These share their lemmas.
    assert wrong == {
        "HandTowelHolder": "towel holder",
        "ShowerDoor": "door",
        "SideTable": "stand",
        "TVStand": "stand",
    }


def test_annotations_name_bodies_without_giving_a_name_to_another_body(tmp_path):
    plain, annotated = (holodeck(tmp_path / name).write() for name in ("plain", "annotated"))
    annotate(tmp_path / "annotated", packed(**{A: "vase", C: "desk"}))
    before, after = read_scene(plain, {}), read_scene(annotated, {})
    was, now = ({n.prop.name: n.body for n in layout.natives} for layout in (before, after))
    assert was.keys() == {"scene object 1", "scene object 2", "scene vase 1"}
    assert now.pop("scene vase 2") == was.pop("scene object 1")
    assert now == was
    assert before.receptacle_kinds == ["dining table", "object"]
    assert after.receptacle_kinds == ["desk", "dining table"]
    assert before.scene_hash != after.scene_hash


@pytest.mark.parametrize("content", [b"", b"{}", packed(a="b")[:-9], gzip.compress(b"[1]")])
def test_damaged_annotations_are_named(tmp_path, content):
    scene = holodeck(tmp_path).write()
    annotate(tmp_path, content)
    with pytest.raises(InputError, match=r"objects_metadata\.json\.gz: these are not"):
        read_scene(scene, {})


def test_a_user_can_say_what_an_asset_is(tmp_path):
    (tmp_path / "more.yaml").write_text(
        f"categories: {{{A}: {{kind: lighter}}, {C}: {{kind: desk}}}}"
    )
    layout = read_scene(holodeck(tmp_path).write(), {}, tmp_path / "more.yaml")
    assert {native.prop.kind for native in layout.natives} == {"lighter", "object", "vase"}
    assert layout.receptacle_kinds == ["desk", "dining table"]


def test_a_query_cannot_ask_about_an_object_until_it_has_a_kind(tmp_path):
    def check(item, expect):
        query = {"id": "it", "say": "Fetch it.", "expect": expect}
        episode = {"format": 1, "id": "one", "family": "finding", "queries": [query]}
        context = [{"move": "it", "to": "object"}]
        more = {"house": {"molmospaces": str(scene)}, "objects": {"it": item}, "context": context}
        check_episode(episode | more)

    scene, body = holodeck(tmp_path).write(), f"obja_{A}_1_0_2"
    for expect in ({"held": "it"}, {"placed": {"it": "dining table"}}):
        with pytest.raises(InputError, match=f"do not say what 'it' is.*scene: {body}, kind:"):
            check({"scene": "object 1"}, expect)
    check({"scene": body, "kind": "lighter"}, {"held": "it"})
    check({"scene": "object 1"}, {"held": "scene vase 1", "untouched": ["it"]})


def with_tiles(folder):
    """One that MolmoSpaces blacklists and that cannot compile, and a bowl."""
    house = holodeck(folder)
    speck = '<geom class="visual" size="1e-4" mass="0"/>'
    tile = house.add("", speck, (2, 2, 2.5), loose=True, lemma="objaceilingtile", asset=TILE)
    bowl = house.add("Bowl", thing(), (1.2, 1, 0.7), loose=True, asset=D)
    house.extra = f'<contact><exclude body1="{tile}" body2="{bowl}"/></contact>'
    return house, tile, bowl


def test_blacklisted_bodies_are_deleted_wherever_a_scene_is_loaded(
    tmp_path, monkeypatch, open_world
):
    house, tile, bowl = with_tiles(tmp_path)
    (tmp_path / "more.txt").write_text(f"# Mine\r\n\r\n {D}  # a bowl\r\n", "utf-8-sig")
    monkeypatch.setenv("MLSPACES_ASSET_BLACKLIST_PATH", str(tmp_path / "more.txt"))
    layout = read_scene(house.write(), {})
    assert layout.deleted == (tile, bowl)
    monkeypatch.delenv("MLSPACES_ASSET_BLACKLIST_PATH")
    world = open_world(layout)
    model = world.backend.model
    assert not {tile, bowl} & {model.body(index).name for index in range(model.nbody)}
    assert len(world.state().objects) == 3
    assert furnishing_of(layout).keys() == layout.receptacle_named.keys()


def test_a_missing_blacklist_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("MLSPACES_ASSET_BLACKLIST_PATH", str(tmp_path / "absent.txt"))
    with pytest.raises(InputError, match=r"MLSPACES_ASSET_BLACKLIST_PATH: .*absent\.txt"):
        read_scene(one_room(tmp_path).write(), {})


def test_house_show_says_what_it_could_not_make_sense_of(tmp_path):
    house, tile, _ = with_tiles(tmp_path)
    plank = box((0, 0.03, 0), (0.45, 0.03, 0.03))
    expected = {
        "blacklist": tile,
        "Objects of unknown kind": f"obja_{A}_1_0_2",
        "Receptacles of unknown kind": f"obja_{C}_1_0_2",
        "Fixtures of unknown kind": house.add("Cube", thing(), (3, 0.5, 0)),
        "too large": house.add("Plank", plank, (3, 1, 0), loose=True),
        "no site": house.add("Sofa", thing(), (3, 1.5, 0)),
    }
    shown = sbench("house", "show", house.write(), cwd=tmp_path).stdout
    lines = shown.partition("Not understood:\n")[2].splitlines()
    for cause, body in expected.items():
        (index,) = (index for index, line in enumerate(lines) if cause in line)
        assert lines[index + 1].strip() == body
