"""MEMORY.md as people write Markdown."""

import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.memory.arms.sectioned.entry import MemoryEntry
from sbench_ros.memory.arms.sectioned.store import MemoryStore
from sbench_ros.memory.display import show


def read(text):
    return MemoryStore.parse(f"## Lessons\n{text}", by_hand=True)


@pytest.mark.parametrize(
    ("text", "contents"),
    [
        ("- Keep cold:\n  - milk\n  - eggs\n- Knock", ["Keep cold: milk; eggs", "Knock"]),
        ("1. Keep cold\n\n\t* milk\n\n\t* eggs", ["Keep cold: milk; eggs"]),
        ("- Cold:\n  - fruit:\n    - pears\n    - plums\n  - milk", ["Cold: fruit (pears; plums); milk"]),
        ("- [imp:0.90 ts:1 st:current] Cold:\n - milk", ["Cold: milk"]),
        ("- Knock, and\n  then wait", ["Knock, and then wait"]),
        ("  - a\n  - b\n   - c", ["a", "b", "c"]),
        ("- a\n  - [imp:0.9] b", ["a", "b"]),
        ("- a\n## Preferences\n  - b", ["a", "b"]),
        ("- (none)", []),
        *[(f"- a\n{rule}\n  - b", ["a", "b"]) for rule in ("* * *", "- - -", "---", " ___", "***")],
        ("- [imp:0.50 ts:- st:current] * * *\n- *a*", ["* * *", "*a*"]),
    ],
)  # fmt: skip
def test_an_entry_is_a_bullet_with_all_that_stands_under_it(text, contents):
    store = read(text)
    assert [entry.content for entry in store.entries] == contents
    assert set(MemoryStore.parse(store.markdown()).entries) == set(store.entries)


def test_tags_may_be_written_in_full():
    assert read("- [Importance: 0.9, status: stale] a").entries == [
        MemoryEntry("lessons", "a", 0.9, "", "stale")
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("- [imp:1.01 ts:- st:current] a", "importance 1.01 is not from 0 to 1"),
        ("* [IMP=5] a", "importance 5 is"),
        ("- [st:curent] a", "neither current nor stale"),
        ("  - [imp:0.9] a", "nested list has no tags"),
    ],
)
def test_a_slip_is_refused_with_its_line(line, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read(f"- Keep cold:\n{line}")


def test_a_memory_that_a_run_stored_opens_with_any_importance_until_it_is_edited(tmp_path):
    MemoryStore([MemoryEntry("lessons", "a", 7.0)]).write(file := tmp_path / "MEMORY.md")
    with pytest.raises(InputError, match="importance 7 is"):
        show(file)
    (tmp_path / "memory.json").write_text('{"format": 1, "next_stamp": 1}')
    assert "    7.00  -  current  a" in show(tmp_path)
    file.write_text(file.read_text().replace("7.00", "7"))
    with pytest.raises(InputError, match="importance 7 is"):
        show(tmp_path)
