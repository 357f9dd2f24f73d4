"""The reader of users' YAML: what it reads, what it refuses, and what its errors leave out."""

import tracemalloc
from functools import reduce

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.config.loading import load_settings
from sbench_ros.core.document import MOST_BYTES, read_document, typed
from sbench_ros.core.errors import InputError
from sbench_ros.episodes import check_episode, read_episode, write_episode
from sbench_ros.world.houses.scene_reader.categories import categories_from
from support.episodes import small

KEY = "sk-proj-Zq81secret7Tt0"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file.yaml").write_text(text, "utf-8")
        return tmp_path / "file.yaml"

    return save


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[(word, False) for word in ("no", "Off", "FALSE", "!!bool 'no'")],
        *[(word, True) for word in ("yes", "ON", "True")],
        *[(".9", 0.9), ("-.5", -0.5), ("1.", 1.0), ("1e-5", 1e-5), ("1_000.5", 1000.5)],
        *[("+3", 3), ("010", 10), ("1_000", 1000), ("0x1F", 31), ("!!int '7'", 7), ("~", None)],
        *[("'no'", "no"), ('".9"', ".9"), ("!!str 1", "1"), ("!!str null", "null")],
        *[(word, word) for word in ("none", "n", "1:30", "2026-01-02", "1.2.3", "Infinity")],
    ],
)
def test_a_value_of_extra_body_has_the_type_that_was_meant(saved, written, value):
    file = saved(f"model:\n  extra_body:\n    a:\n    - {written}")
    [found] = load_settings(file, {}).model.extra_body["a"]
    assert (found, type(found)) == (value, type(value))


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False)
SCALARS |= st.sampled_from(["no", "010", ".9", "!x", "---", "~", "<<", "रसोई"])
DATA = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("abc"), inner)
)


@settings(max_examples=60)
@given(DATA)
def test_what_pyyaml_writes_is_read_back(tmp_path_factory, data):
    file = tmp_path_factory.getbasetemp() / "written.yaml"
    file.write_text(yaml.safe_dump([data, data]))
    assert typed(read_document(file).data) == [data, data]


@pytest.mark.parametrize("text", ["a: b\n---", "---\n---\na: b\n...\n---\n# The end\n---\n"])
def test_empty_documents_do_not_count(saved, text):
    assert read_document(saved(text)).data == {"a": "b"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed: 1\n---\nseed: 2", ":3: a second document"),
        ("max_cost: 1\nmax-cost: 2", ":2: max-cost: given twice; the first is on line 1"),
        ("Max-Cost: 1\nmax cost: 2", ":2: max cost: given twice"),
        ("writer:\n  base-url: a\n  base_url: b", ":3: base_url: given twice"),
        ("seed: 1\nmax-cost: -1", ":2: max_cost: should be greater than 0, but is '-1'"),
        ("seed: 1\nagent: !env AGENT", ":2: unknown tag '!env'"),
        ("arms: !mine [blind]", "unknown tag '!mine'"),
        ("model: !!python/object:a.B {name: m}", "unknown tag"),
        ("!mine seed: 1", "unknown tag"),
        ("agent: ! openai", "unknown tag '!'"),
        ("agent: !!binary b3BlbmFp", "unknown tag '!!binary'"),
        ("limit: !!null 3", "would drop the value"),
        ("model: {extra_body: {a: .nan}}", "finite"),
        ("model: {name:m}", "'name' needs a space after its colon"),
        ("seed: 1\nagent: \x1b", ":2: not valid YAML: the character U+001B"),
    ],
)
def test_what_would_be_misread_is_refused(saved, text, cause):
    with pytest.raises(InputError) as refusal:
        load_settings(saved(text), {})
    assert cause in str(refusal.value)


def test_a_key_replaces_a_merged_one_in_any_spelling(saved):
    assert load_settings(saved("<<: {max-cost: 9}\nmax_cost: 1"), {}).max_cost == 1


@pytest.mark.parametrize(
    "text",
    [
        "model: {base_url: http://me:secret@host, name: [}",
        'model:\n  base_url: "http://me:secret@host',
        f"model:\n  api_key_env: {KEY}: x",
        "model: *secret",
        f"model: {{api_key: {KEY}}}",
        f"model: {{api_key:{KEY}}}",
        f"model: {{{KEY}}}",
        f"{KEY}: 1\n{KEY}: 2",
        f"OPENAI_API_KEY={KEY}: 1",
        "model: http://me:secret@host",
        "model: [secret]",
        "model: {api_key_env: my-secret}",
        "model: {timeout_s: secret}",
        "model: {base_url: ['http://me:secret@host']}",
        "policy: {url: 'http://host/?key=secret'}",
        f"prices: {{{KEY}: 1}}",
        f"agent: {KEY}",
        "agent: hf_secret",
        f"format: {KEY}",
        f"format: [{KEY}]",
        f"seed: !{KEY} 1",
    ],
)
def test_no_error_repeats_a_secret(saved, text):
    file = saved(text)
    with pytest.raises(InputError, match=r"file\.yaml:\d") as refusal:
        load_settings(file, {})
    assert "secret" not in str(refusal.value).replace(str(file), "").replace("hold a secret", "")


def nested(first, step, levels):
    lines = [f"a{n}: &a{n} " + step.format(", ".join([f"*a{n - 1}"] * 9)) for n in range(1, levels)]
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    "text",
    [
        nested("x", "[{}]", 10),
        nested("[]", "[{}]", 10),
        nested("x" * 20_000, "[{}]", 5),
        nested("{k: v}", "{{<<: [{}]}}", 9),
        nested("{? " + "k" * 20_000 + ": v}", "[{}]", 5),
        nested("x", "[{}]", 5) + "\n? " + "k" * 20_000 + "\n: *a4",
        "a: &a " + "x" * 20_000 + "\nb: [" + "*a, " * 2000 + "]",
        "a: &a {<<: *a}",
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(30)),
    ],
    ids=range(9),
)
def test_aliases_that_multiply_are_refused_before_they_are_expanded(saved, text):
    file = saved(text)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="with its aliases expanded"):
            read_document(file)
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES + 3_000_000
    finally:
        tracemalloc.stop()


def test_shared_lists_from_python_are_refused_too():
    with pytest.raises(InputError, match="past the limit"):
        check_episode(small(context=reduce(lambda inner, _: [inner] * 9, range(10), [])))


@pytest.mark.parametrize("name", ["बैठक-१", "ห้องครัว", "சமையலறை", "پیش\u200cتخت", "חֶדֶר"])
def test_an_id_or_a_room_may_be_in_any_script(tmp_path, name):
    house = {"rooms": {name: ["countertop", "side table", "desk"]}}
    write_episode(small(id=name, house=house), tmp_path / "a.yaml")
    found = read_episode(tmp_path / "a.yaml")
    assert (found["id"], *found["house"]["rooms"]) == (name, name.replace("\u200c", ""))


@pytest.mark.parametrize("name", ["\u093eb", "\u200d", "a\u202eb", "a\x1bb", "a/b"])
def test_an_id_cannot_hide_or_reorder_text(name):
    with pytest.raises(InputError, match="cannot be an id"):
        check_episode(small(id=name))


def test_two_objects_may_differ_by_a_hyphen(tmp_path):
    pens = {name: {"kind": "pen", "at": "desk"} for name in ("a-b", "a b")}
    write_episode(small(objects=pens, context=[]), tmp_path / "a.yaml")
    assert list(read_episode(tmp_path / "a.yaml")["objects"]) == ["a-b", "a b"]


def test_categories_differ_by_their_vowel_signs_and_replace_ours_in_any_spelling(saved):
    found = categories_from(saved("categories: {कल: {}, काल: {}, side_table: {kind: stand}}"))
    assert [found.look_up(name)[0] for name in ("कल", "काल", "SideTable")] == ["कल", "काल", "stand"]


def test_a_category_in_two_spellings_is_refused(saved):
    with pytest.raises(InputError, match="given twice"):
        categories_from(saved("categories: {OddThing: {kind: a}, odd thing: {kind: b}}"))
