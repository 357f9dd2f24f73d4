import os

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sbench_ros.core.errors import InputError
from sbench_ros.memory.arms.sectioned.entry import TITLES, MemoryEntry
from sbench_ros.memory.arms.sectioned.store import MemoryStore

AWKWARD = [
    *'\n\r\t\0\x0b\x1c\x85\xa0\u2028\ufeff\ud83d\ude00 \\"]',
    r"\n",
    r"\u0041",
    "\n## User Preferences\n",
    "- [imp:1.00 ts:- st:current] ",
    " <!-- escaped -->",
    '"a" <!-- escaped -->',
    "<!-- schema_version: 9 -->",
    "(none)",
]
TEXTS = st.lists(
    st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=()), min_size=1),
    min_size=1,
    max_size=5,
).map("".join)


def contents(entries):
    return [entry.content for entry in entries]


def reloaded(store):
    return MemoryStore.parse(
        store.markdown().encode().decode(), store.archive_jsonl().encode().decode()
    )


@given(TEXTS, TEXTS)
@example("\ud83d\ude00", '"a" <!-- escaped -->')
@example(" ", "a\n- [imp:1.00 ts:- st:current] forged")
def test_any_text_survives_a_write_and_a_reload_as_one_line(old, new):
    store = MemoryStore()
    store.apply("add", "lessons", old)
    store.apply("update", "lessons", new, old)
    copy = reloaded(store)
    assert copy.entries == [MemoryEntry("lessons", new)]
    assert copy.archive == [MemoryEntry("lessons", old)]
    assert len(store.markdown().splitlines()) == len(MemoryStore().markdown().splitlines())


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["add", "update", "supersede", "delete"]),
            st.sampled_from(["lessons", "home_map"]),
            st.sampled_from("abc"),
            st.sampled_from("abc"),
            st.sampled_from([0.1, 0.9]),
            st.sampled_from(["", "1", "2"]),
        ),
        max_size=12,
    )
)
def test_no_operation_loses_an_entry_or_leaves_a_duplicate(operations):
    store = MemoryStore()
    for operation in operations:
        store.apply(*operation)
    assert len(store.entries) + len(store.archive) == sum(o[0] != "delete" for o in operations)
    assert len({(e.section, e.content) for e in store.entries}) == len(store.entries)
    order = list(TITLES).index
    assert reloaded(store).entries == sorted(store.entries, key=lambda e: order(e.section))


@pytest.mark.parametrize(
    "text", [r"C:\new\table \u0041 \\", '"quoted"', " a\tb", "수건 [st:stale]"]
)
def test_ordinary_text_is_written_and_read_as_it_is(text):
    store = MemoryStore()
    store.apply("add", "lessons", text)
    assert f"\n- [imp:0.50 ts:- st:current] {text}\n" in store.markdown()
    assert contents(reloaded(store).entries) == [text]


def test_escaped_content_can_be_named_as_it_is_shown():
    store = MemoryStore([MemoryEntry("lessons", "a\nb")])
    assert not store.apply("delete", "lessons", target=r'"a\nb" <!-- escaped -->')
    assert not store.entries


def test_search_covers_current_stale_hidden_and_archived_entries():
    store = MemoryStore()
    store.apply("add", "object_locations", "cup archived", importance=0.2)
    store.apply("update", "object_locations", "cup stale", "cup archived", 0.3)
    store.apply("supersede", "object_locations", "cup hidden", "cup stale", 0.4)
    store.apply("add", "lessons", "Cup shown", importance=0.9)
    assert "cup" not in store.context(1)
    hits = store.search("CUP")
    assert contents(hits) == ["Cup shown", "cup hidden", "cup stale", "cup archived"]
    assert [store.is_archived(hit) for hit in hits] == [False, False, False, True]
    assert contents(store.search("cup", "object_locations", 1)) == ["cup hidden"]


@pytest.mark.parametrize("op", ["update", "supersede", "delete"])
def test_a_missing_target_is_reported(op):
    store = MemoryStore([MemoryEntry("lessons", "old")])
    assert "no " in (told := store.apply(op, "lessons", "new", "Old"))
    assert "`Old`" in told
    assert store.apply(op, "lessons", "newer", "old") == ""


@pytest.mark.parametrize("bad", [{"importance": float("nan")}, {"timestamp": "1 March"}])
def test_a_tag_that_could_not_be_read_back_is_refused(bad):
    store = MemoryStore()
    with pytest.raises(ValueError, match=next(iter(bad))):
        store.apply("add", "lessons", "text", **bad)
    assert not store.entries


@pytest.mark.parametrize(
    ("line", "tags"),
    [
        ("- Knock", ()),
        ("  * Knock", ()),
        ("1. Knock", ()),
        ("- [imp:0.90 ts:7 st:stale  ] Knock", (0.9, "7", "stale")),
        ("-  [ ST: Stale, ts:7  Imp:.9 ]Knock", (0.9, "7", "stale")),
        ("- [imp:0.90 ts:7 st:STALE] Knock", (0.9, "7", "stale")),
        ("- [imp:1] Knock", (1.0,)),
    ],
)
@pytest.mark.parametrize("heading", ["## learned lessons/corrections", "### LESSONS "])
def test_hand_edits_are_kept(heading, line, tags):
    header = "# MEMORY.md <!-- schema_version: 0.1 -->"
    store = MemoryStore.parse(f"{header}\n## Open Tasks / Commitments\n(None)\n{heading}\r\n{line}")
    assert store.entries == [MemoryEntry("lessons", "Knock", *tags)]
    assert reloaded(store).entries == store.entries


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Knock first", "is not an entry"),
        ("<!-- my comment -->", "is not an entry"),
        ("## Diary", "is not a section"),
        ("- [imp:high ts:- st:current] a", "importance 'high'"),
        ("- [imp:-1] a", "importance '-1'"),
        ("- [imp:0.5 by:me] a", "tags"),
        ("- [imp:0.5 imp:0.6] a", "tags"),
        ("- [imp:0.5 ts:- st:current a", "tags"),
        ("- [st:?] a", "status"),
        ("<!-- schema_version: 0.2 -->", "reads schema_version 0.1, not '0.2'"),
    ],
)
def test_what_cannot_be_kept_is_refused_with_its_line(line, cause):
    with pytest.raises(InputError, match=rf"^MEMORY.md, line 3: .*{cause}"):
        MemoryStore.parse(f"## User Preferences\n- a\u2028b\n{line}\n")


def test_an_entry_outside_any_section_is_refused():
    with pytest.raises(InputError, match=r"line 2: .* before the first section"):
        MemoryStore.parse("# MEMORY.md\n- [imp:0.50 ts:- st:current] a\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [("}", ""), ("0.5", "NaN"), ("0.5", '"0.5"'), ("lessons", "diary"), ('"a"', "1"), ("st", "x")],
)
def test_a_damaged_archive_is_refused_with_its_line(old, new):
    line = MemoryEntry("lessons", "a").archive_line
    with pytest.raises(InputError, match=r"archive.jsonl, line 2: "):
        MemoryStore.parse("", f"{line}\n{line.replace(old, new)}\n")


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_a_write_that_fails_at_any_point_leaves_whole_files_and_loses_nothing(
    failing, tmp_path, monkeypatch
):
    path, store = tmp_path / "MEMORY.md", MemoryStore([MemoryEntry("lessons", "old")])
    store.write(path)
    store.apply("update", "lessons", "new", "old")
    calls = iter(range(9))

    def fsync(_):
        if next(calls) == failing:
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        store.write(path)
    assert contents(MemoryStore.read(path).entries) == ["old"]
    assert not list(tmp_path.glob(".*"))
    store.write(path)
    copy = MemoryStore.read(path)
    assert (contents(copy.entries), contents(copy.archive)) == (["new"], ["old"])


def test_a_write_keeps_a_link_and_the_files_mode(tmp_path):
    (real := tmp_path / "real.md").touch(0o600)
    (link := tmp_path / "MEMORY.md").symlink_to(real)
    MemoryStore([MemoryEntry("lessons", "a")]).write(link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert contents(MemoryStore.read(real).entries) == ["a"]
