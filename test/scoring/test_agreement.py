import pytest

from sbench_ros.core.dialogue import Answer, Skill, TaskVerdict
from sbench_ros.scoring.agreement import agreement
from sbench_ros.scoring.decisions import Decisions
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import SkillRecord
from support.states import state

PICK = SkillRecord(Skill("pick", "o-egg"), "finished", "egg")
PLACE = SkillRecord(Skill("place", "r-desk"), "finished", "egg", "desk", "desk")
EMPTY_PLACE = SkillRecord(Skill("place", "r-desk"), "finished", "", "desk", "desk")
FAR_PLACE = SkillRecord(Skill("place", "desk"), "refused", "egg", "", "desk")
GO = SkillRecord(Skill("navigate", "Study"), "finished")
OPEN = SkillRecord(Skill("open", "r-fridge"), "finished", "", "fridge", "fridge")
CLOSE = SkillRecord(Skill("close", "r-fridge"), "finished", "", "fridge", "fridge")
WAIT = SkillRecord(Skill("wait"), "finished")
PASS, REQUEST = "a view in passing", "a request"


def counts(*steps, outcome="abort"):
    """A step is what happened, the state after it, and any verdict on it."""
    trace = Trace(answers=[Answer(outcome)])
    for index, (what, after, *said) in enumerate([(REQUEST, {}), *steps], 1):
        trace.states.append(state(**{"egg": "countertop"} | after))
        trace.stops += [index] * (what != PASS)
        trace.prompted += [index] * (what == REQUEST)
        if isinstance(what, SkillRecord):
            trace.skills.append(what)
            trace.verdicts += [TaskVerdict(index, "t", "", what.skill, 0, "", s) for s in said]
    return agreement(trace, Decisions.of(trace).records).model_dump(exclude_defaults=True)


@pytest.mark.parametrize(
    ("record", "worked"),
    [
        (PICK, {"egg": "gripper"}),
        (PLACE, {"egg": "desk"}),
        (FAR_PLACE, {"egg": "desk"}),
        (GO, {"room": "study"}),
        (OPEN, {"fridge": "open"}),
    ],
)
def test_each_verdict_meets_the_effect_of_its_skill(record, worked):
    assert counts((record, worked, True)) == {"true_accepts": 1}
    assert counts((record, worked, False)) == {"false_rejects": 1}
    assert counts((record, {}, True)) == {"false_accepts": 1}
    assert counts((record, {}, False)) == {"true_rejects": 1}


def test_a_verdict_is_held_to_its_own_observation():
    steps = (PASS, {}), (GO, {}), (PICK, {}, True), (PICK, {"egg": "gripper"}, True)
    assert counts(*steps) == {"false_accepts": 1, "true_accepts": 1}


def test_waiting_and_doing_nothing_have_no_effect_to_judge():
    assert counts((WAIT, {}, True), outcome="done") == counts(outcome="done") == {}


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ([(PICK, {"egg": "gripper"}), (PLACE, {"egg": "desk"})], "true_accepts"),
        ([(PICK, {}), (EMPTY_PLACE, {})], "false_accepts"),
        ([(PLACE, {"egg": "floor"}), (GO, {"egg": "floor", "room": "study"})], "false_accepts"),
        ([(PICK, {}), (PICK, {"egg": "gripper"})], "true_accepts"),
        ([(OPEN, {"fridge": "open"}), (CLOSE, {})], "true_accepts"),
        ([(PICK, {}), (REQUEST, {}), (OPEN, {"fridge": "open"})], "true_accepts"),
    ],
)
def test_done_claims_what_was_last_commanded_for_each_thing(steps, verdict):
    assert counts(*steps, outcome="done") == {verdict: 1}
    assert counts(*steps, outcome="abort") == {}
