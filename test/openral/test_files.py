"""MEMORY.md passes both ways between our store and OpenRAL's."""

import json
from dataclasses import asdict, astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.baselines.openral.package import load
from sbench_ros.memory.arms.sectioned.entry import TITLES
from sbench_ros.memory.arms.sectioned.store import MemoryStore
from support.openral import needs_openral

pytestmark = needs_openral

CONTENTS = st.sampled_from(
    [
        "mug in the sink",
        "수건은 선반에",
        'a "b" \\n c',
        "[imp:1] ## x",
        "(none)",
        " indented",
        "é ☕",
    ]
)
OPERATIONS = st.lists(
    st.fixed_dictionaries(
        {
            "op": st.sampled_from(["add", "update", "supersede", "delete"]),
            "section": st.sampled_from(list(TITLES)),
            "content": CONTENTS,
            "target": CONTENTS,
            "importance": st.integers(0, 100).map(lambda percent: percent / 100),
            "now": st.sampled_from(["", "2026-03-01T09:00:00+00:00", "2026-03-02T09:00:00+00:00"]),
        }
    ),
    max_size=25,
)


@pytest.fixture(scope="module")
def real():
    load()
    from openral_reasoner import memory

    return memory


def apply_ours(store, operations):
    for operation in map(dict, operations):
        store.apply(timestamp=operation.pop("now"), **operation)
    return store


def apply_theirs(store, operations):
    """Returns what its node would archive."""
    removed = []
    for operation in operations:
        removed += filter(None, [store.apply(**operation), *store.consolidate()])
    return removed


def in_file_order(entries):
    return sorted(map(astuple, entries), key=lambda entry: list(TITLES).index(entry[0]))


@settings(max_examples=60)
@given(first=OPERATIONS, second=OPERATIONS)
def test_each_side_carries_on_from_the_file_of_the_other(real, tmp_path_factory, first, second):
    folder = tmp_path_factory.mktemp("memory")
    ours, theirs = apply_ours(MemoryStore(), first), real.MemoryStore()
    archive = apply_theirs(theirs, first)
    ours.write(folder / "ours.md")
    (folder / "theirs.md").write_text(theirs.to_markdown(), "utf-8")
    lines = "".join(json.dumps(asdict(entry), sort_keys=True) + "\n" for entry in archive)
    (folder / "theirs.md.archive.jsonl").write_text(lines)
    assert (folder / "ours.md").read_bytes() == (folder / "theirs.md").read_bytes()
    assert ours.archive_jsonl() == lines

    ours_from_theirs = MemoryStore.read(folder / "theirs.md")
    theirs_from_ours = real.MemoryStore.from_markdown((folder / "ours.md").read_text("utf-8"))
    assert in_file_order(ours_from_theirs.entries) == in_file_order(theirs.entries)
    assert in_file_order(theirs_from_ours.entries) == in_file_order(ours.entries)
    assert list(map(astuple, ours_from_theirs.archive)) == list(map(astuple, archive))

    apply_ours(ours_from_theirs, second)
    apply_theirs(theirs_from_ours, second)
    assert ours_from_theirs.markdown() == theirs_from_ours.to_markdown()
    assert ours_from_theirs.context(2) == theirs_from_ours.to_context_block(cap=2)


@given(
    content=st.text(min_size=1) | st.just("a\n## User Preferences\n- [imp:1 ts:- st:current] b ")
)
def test_any_text_of_ours_survives_being_rewritten_by_openral(real, content):
    ours = MemoryStore()
    ours.apply("add", "lessons", content)
    theirs = real.MemoryStore.from_markdown(ours.markdown())
    assert [entry.content for entry in MemoryStore.parse(theirs.to_markdown()).entries] == [content]
