from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import ValidationError

from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import Item, Observation, Pose
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.arms.sectioned import Sectioned
from sbench_ros.memory.arms.sectioned._tools import (
    MemorySearch,
    MemoryWrite,
    RecallObject,
    ResolvePlace,
)
from sbench_ros.memory.kit import ArmKit

SAMPLE = Path(__file__).parents[1] / "samples/memory-1/sectioned"
DESK = Item("r1", "desk", "gray", True, (0, 0, 0.8))
CUPBOARD = Item("r2", "cupboard", "white", True, (3, 0, 0.8), door="open")
BED = Item("r3", "bed", "blue", True, (9, 0, 0.5))


def thing(name, on, kind="cup", color="red", dx=0.0):
    x, y, z = on.position
    return Item(name, kind, color, False, (x + dx, y, z), "in" if on.door else "on", on.id, on.kind)


def by_camera(item):
    return replace(item, relation="", support="", support_kind="", door="")


def view(room, *items, passing=False):
    return Observation(0, 0, passing, room, items, Pose(1, 2, 0), False, ())


def op(name, content="", target="", **more):
    return {"op": name, "section": "lessons", "content": content, "target": target} | more


def build(*replies, cap=None, asked=None):
    replies = iter(replies)

    def writer(system, parts, tool):
        if asked is not None:
            asked.append(parts[0])
        reply = next(replies, [])
        return None if reply is None else tool(operations=reply)

    return Sectioned(ArmKit(writer, False, 0, cap, ("study", "hall", "bedroom", "bedroom 2")))


def after(*views):
    """An arm that has seen these, been saved, and been loaded."""
    arm, copy = build(), build()
    for stamp, seen in enumerate(views, 1):
        arm.write(Experience(stamp, observations=(seen,)))
    copy.load(arm.save())
    assert copy.save() == arm.save()
    return copy


def recalled(arm, query, limit=5):
    return arm.use(RecallObject(query=query, limit=limit), view("hall")).split("\n")


def test_operations_are_applied_in_order_and_stamped_by_the_experience():
    arm = build([op("add", "a"), op("Supersede", "b", "a", importance=0.456)])
    arm.write(Experience(7))
    assert [line for line in arm.read() if line.startswith("- ")] == [
        "- [imp:0.50 ts:000007 st:stale] a",
        "- [imp:0.46 ts:000007 st:current] b",
    ]


def test_a_missing_target_is_reported_until_the_writer_has_answered_even_after_a_reload():
    arm, asked = build([op("update", "a", "gone")]), []
    arm.write(Experience(1))
    copy = build(None, [], [], asked=asked)
    copy.load(arm.save())
    for stamp in (2, 3, 4):
        copy.write(Experience(stamp))
    assert ["`gone`" in prompt for prompt in asked] == [True, True, False]


def test_the_planner_writes_and_is_told_of_a_missing_target():
    arm = after(view("hall"), view("hall"))
    assert arm.use(MemoryWrite(**op("add", "a", None)), view("hall")) == "Written."
    assert "- [imp:0.50 ts:000003 st:current] a" in arm.read()
    assert "`b`" in arm.use(MemoryWrite(**op("supersede", "c", "b")), view("hall"))


def test_a_call_that_an_ablation_has_emptied_is_reported():
    emptied = MemoryWrite(**op("add", "o123456")).model_copy(update={"content": ""})
    assert build().use(emptied, view("hall")) == "Not applied: add needs content."


@pytest.mark.parametrize(
    "bad", [op("add"), op("update", "a"), op("merge", "a"), op("add", "a", importance=2), op(3)]
)
def test_an_incomplete_operation_is_invalid(bad):
    with pytest.raises(ValidationError):
        MemoryWrite(**bad)


def test_what_the_cap_hides_is_counted_and_can_be_found():
    adds = [op("add", "cup\n1"), op("add", "cup 2"), op("add", "top", importance=1)]
    arm = build([*adds, op("delete", target="cup 2")], cap=1)
    arm.write(Experience(1))
    assert "cup" not in "".join(arm.read())
    assert arm.read()[-1].startswith("_(1 lower-priority older memories hidden — use MemorySearch")
    assert arm.use(MemorySearch(query="Cup", section=""), view("hall")).split("\n") == [
        r'lessons - [imp:0.50 ts:000001 st:current] "cup\n1" <!-- escaped -->',
        "lessons, archived - [imp:0.50 ts:000001 st:current] cup 2",
    ]


def test_close_objects_of_one_kind_stay_apart_and_one_seen_again_stays_one():
    both = view("study", DESK, thing("o1", DESK), thing("o2", DESK, dx=0.05))
    assert [line[:12] for line in recalled(after(both, both), "cup")] == [
        "red cup (o1)",
        "red cup (o2)",
    ]


def test_a_new_object_after_a_reload_overwrites_no_saved_one():
    arm = after(view("study", DESK, thing("o1", DESK)))
    arm.write(Experience(2, observations=(view("bedroom", BED, thing("o2", BED)),)))
    assert len(recalled(arm, "cup")) == 2


@pytest.mark.parametrize("sense", [lambda item: item, by_camera])
@pytest.mark.parametrize("rooms", [("study", "bedroom"), ("unknown", "unknown")])
def test_a_moved_objects_old_place_ranks_last(sense, rooms):
    arm = after(
        view(rooms[0], DESK, sense(thing("o1", DESK)), sense(thing("o2", DESK, color="blue"))),
        view(rooms[1], BED, sense(thing("o1", BED))),
    )
    present, other, old = recalled(arm, "red cup")
    assert present.startswith("red cup")
    assert "the bed (r3)" in present
    assert other.startswith("blue cup")
    assert "since" not in other
    assert "the desk (r1)" in old
    assert old.endswith("it has moved since.")
    assert "unknown" not in present


def test_an_object_is_missed_only_where_it_should_have_been_seen():
    full = view("study", DESK, CUPBOARD, thing("o1", DESK), thing("o2", CUPBOARD))
    assert "since" not in "".join(recalled(after(full, view("study", DESK, passing=True)), "cup"))
    shut, gone = recalled(after(full, view("study", DESK, replace(CUPBOARD, door="closed"))), "cup")
    assert "(o2), in the closed cupboard (r2), in the study" in shut
    assert "since" not in shut
    assert "(o1)" in gone
    assert gone.endswith("not seen there since.")


def test_being_carried_leaves_no_trail():
    held = Item("o1", "cup", "red", False, relation="held")
    arm = after(view("study", DESK, thing("o1", DESK)), view("study", held), view("hall", held))
    arm.write(Experience(4, observations=(view("bedroom", BED, thing("o1", BED)),)))
    assert [line.split(", ")[1] for line in recalled(arm, "o1")] == [
        "on the bed (r3)",
        "on the desk (r1)",
    ]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("cup", ["o1", "o2"]),
        ("Where are the CUPS?", ["o1", "o2"]),
        ("coffee_cup", ["o1", "o2"]),
        ("blue coffee cup", ["o2", "o1"]),
        ("knives", ["o3"]),
        ("red", ["o1", "o3"]),
        ("cupboard", ["r2"]),
        ("board", []),
        ("red apple", []),
    ],
)
def test_names_match_by_word(query, found):
    things = thing("o1", DESK), thing("o2", DESK, "coffee cup", "blue"), thing("o3", DESK, "knife")
    lines = recalled(after(view("study", DESK, CUPBOARD, *things)), query)
    assert [line.partition("(")[2][:2] for line in lines if "(" in line] == found


def test_what_is_in_view_can_be_recalled_before_it_is_written():
    now = view("study", DESK, thing("o1", DESK))
    assert build().use(RecallObject(query="cup"), now) == (
        "red cup (o1), on the desk (r1), in the study, at (0.0, 0.0, 0.8); "
        "seen from (1.0, 2.0) at ts:000001."
    )


@pytest.mark.parametrize(
    ("reference", "start", "end"),
    [
        (
            "the Bedroom",
            "bedroom: a room at (1.0, 2.0), with: bed (r3).",
            "study > hall > bedroom.",
        ),
        ("bed in the bedroom", "blue bed (r3)", "study > hall > bedroom."),
        ("r1", "gray desk (r1)", "You are in that room."),
        ("cup", "red cup (o1), on the bed", "study > hall > bedroom."),
        ("bedroom 2", "bedroom 2:", "no record."),
        ("attic", "You know no place", "."),
    ],
)
def test_a_place_is_resolved_with_the_way_there(reference, start, end):
    way = view("bedroom", BED, thing("o1", BED)), view("hall", passing=True), view("study", DESK)
    result = after(*way).use(ResolvePlace(reference=reference), way[-1])
    assert result.startswith(start)
    assert result.endswith(end)
    assert "\n" not in result


def test_the_jump_to_a_querys_start_is_no_passage():
    arm = after(view("study"), view("hall"))
    arm.write(Experience(3, observations=(view("bedroom"),)))
    assert arm.graph.passages == {("hall", "study")}


def test_it_names_the_containers_that_it_has_seen():
    assert after(view("study", DESK, CUPBOARD)).containers() == [("study", CUPBOARD)]


def sample():
    return {path.name: path.read_bytes() for path in SAMPLE.iterdir()}


def test_a_stored_memory_opens_whole():
    arm, files = build(), sample()
    arm.load(files)
    del files["memory.json"]
    assert arm.save() == files
    assert "Knock,\nthen wait for C:\\new" in [entry.content for entry in arm.store.entries]
    assert "in the closed drawer" in recalled(arm, "sock")[0]


def test_the_file_alone_can_be_loaded():
    arm = build()
    arm.load({"MEMORY.md": b"## lessons\n- Knock"})
    assert "- [imp:0.50 ts:- st:current] Knock" in arm.read()


@pytest.mark.parametrize("name", ["graph.json", "writer.json"])
def test_a_newer_format_is_refused(name):
    files = sample()
    files[name] = files[name].replace(b'"format":1', b'"format":2')
    with pytest.raises(InputError, match=f"{name}: this release reads format 1, not 2"):
        build().load(files)
