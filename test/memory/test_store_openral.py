"""Our store beside what OpenRAL 0.3.1's own was recorded to do."""

import json
from pathlib import Path

import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.memory.arms.sectioned.store import MemoryStore

DATA = Path(__file__).parents[3] / "shared/data/openral"
SOCKS = "Socks go in the left drawer"
# Where OpenRAL loses text on a reload, ours is written escaped.
ESCAPED = {"newline_truncates", "heading_hides_later_entries", "trailing_space", "blank_content"}
KEPT = {
    "bom_before_section": (SOCKS, "current"),
    "plain_bullet": ("Socks go left", "current"),
    "padded_status": (SOCKS, "stale"),
}
REFUSED = {"unknown_section": 1, "bad_float": 2}

pytestmark = pytest.mark.skipif(
    not DATA.exists(), reason="no ../shared/data/openral/ beside the checkout"
)


def cases(name):
    found = json.loads((DATA / name).read_text()) if DATA.exists() else []
    return pytest.mark.parametrize("case", found, ids=[case["name"] for case in found])


def plain(entries):
    return [vars(entry) for entry in entries]


def played(case):
    store = MemoryStore()
    for op in case["ops"]:
        arguments = [op[key] for key in ("op", "section", "content", "target", "importance", "now")]
        if op["accepted"]:
            store.apply(*arguments)
        else:
            with pytest.raises(ValueError, match=r"needs|is not"):
                store.apply(*arguments)
    return store


@cases("op_sequences.json")
def test_operations_give_the_same_entries_archive_and_text(case):
    store = played(case)
    assert plain(store.entries) == case["entries"]
    assert plain(store.archive) == case["archive"]
    reloaded = MemoryStore.parse(store.markdown()).entries
    if case["name"] in ESCAPED:
        assert not case["round_trips"]
        assert reloaded == store.entries
    else:
        assert store.markdown() == case["markdown"]
        assert store.context() == case["context"]
        assert store.context(2) == case["context_cap_2"]
        assert plain(reloaded) == case["reloaded"]


@cases("op_sequences.json")
def test_search_finds_the_same_in_the_archive(case):
    archive_only = MemoryStore(archive=played(case).archive)
    for search in case["searches"]:
        hits = archive_only.search(search["query"], search["section"], search["limit"])
        assert plain(hits) == search["hits"]


@cases("parse_cases.json")
def test_an_edited_file_is_read_alike_but_nothing_is_dropped(case):
    if line := REFUSED.get(case["name"]):
        with pytest.raises(InputError, match=f"line {line}:"):
            MemoryStore.parse(case["text"])
    elif kept := KEPT.get(case["name"]):
        assert case["entries"] == []
        assert [(e.content, e.status) for e in MemoryStore.parse(case["text"]).entries] == [kept]
    else:
        assert plain(MemoryStore.parse(case["text"]).entries) == case["entries"]


@pytest.mark.parametrize("name", ["empty", "household", "korean", "moving_ladle"])
def test_its_files_are_written_back_byte_for_byte(name, tmp_path):
    MemoryStore.read(DATA / name / "MEMORY.md").write(tmp_path / "MEMORY.md")
    ours, theirs = ({p.name: p.read_bytes() for p in d.iterdir()} for d in (tmp_path, DATA / name))
    assert ours == theirs
