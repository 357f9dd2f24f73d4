"""The reference agent as the writer and reader of each arm."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.baselines.reference.prompt_reader import read_prompt
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.perception import Item, Observation, Pose
from sbench_ros.core.plugins import load_plugin
from sbench_ros.memory.arm import Experience, Utterance
from support.runs import rows_of, sbench

ARMS = ["notes-rewrite", "sectioned"]
PIECES = [
    Item("r00000a", "desk", "gray", True),
    Item("r00000b", "side table", "red", True),
    Item("r00000c", "fridge", "white", True, door="open"),
]
WORDS = ["Again.", 'Say "no." | I saw it. | \\', "The user said: \x7f", "#3 [t=1] 안녕"]
STEPS = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(PIECES)), max_size=9)


def remembered(name, steps, **chosen):
    """The arm, and what the agent reads from it, after each step's words and place of a mug."""
    calls = []
    memory = MemoryManager(
        load_plugin("arms", name),
        ToolCaller(ReferenceAgent({}, 0).model(0), calls.append),
        SessionSettings(**chosen),
        lambda event: None,
        takes_images=False,
        rooms=("hall",),
    )
    for stamp, (words, under) in enumerate(steps, 1):
        mug = Item("o00000d", "mug", "red", False, (0, 0, 0), "on", under.id, under.kind)
        seen = Observation(0, 0, False, "hall", (*PIECES, mug), Pose(), False, ())
        memory.unwritten = Experience(stamp, (Utterance(words),), observations=(seen,))
        memory.write()
    assert not any(call.problem for call in calls)
    return memory.arm, read_prompt("\n".join(memory.arm.read())).memory


@pytest.mark.parametrize("name", ARMS)
@settings(max_examples=25)
@given(STEPS)
def test_it_reads_back_what_it_would_from_plain_notes(name, steps):
    memory = remembered(name, steps)[1]
    assert memory == remembered("notes", steps)[1]
    assert memory.told == [words for words, _ in steps]


def test_it_supersedes_an_objects_last_place():
    arm, _ = remembered("sectioned", [("Hi.", PIECES[0]), ("Hi.", PIECES[1]), ("Hi.", PIECES[0])])
    log = [entry.status for entry in arm.store.entries if entry.section == "object_locations"]
    assert log == ["stale", "stale", "current"]


def test_a_memory_that_the_cap_hides_is_not_taken_for_an_empty_one():
    memory = remembered("sectioned", [("Hi.", PIECES[0])], memory_cap=0)[1]
    assert (memory.is_empty, memory.events) == (False, [])


@pytest.mark.parametrize("name", ["notes", *ARMS])
def test_without_ids_it_goes_by_names_and_repeats_nothing(name):
    steps = [("Hi.", PIECES[0]), ("Hi.", PIECES[0]), ("Hi.", PIECES[1])]
    arm, memory = remembered(name, steps, ids_in_notes=False)
    assert "(r0" not in "".join(arm.read())
    assert "(o" not in "".join(arm.read())
    assert [fact.under for fact in memory.facts] == ["desk", "side table"]
    assert len(memory.latest) == 1
    assert len(memory.furniture) == len(PIECES)


@pytest.mark.soak
def test_both_arms_solve_most_of_smoke(tmp_path):
    sbench("run", "smoke", "--arms", ",".join(ARMS), "--out", tmp_path / "run")
    # To fit the limit of notes-rewrite, the reference agent drops its oldest sentences.
    for arm, share in (("notes-rewrite", 0.7), ("sectioned", 0.8)):
        rows = [row["success"] for row in rows_of(tmp_path / "run") if row["arm"] == arm]
        assert sum(rows) >= share * len(rows) > 0
