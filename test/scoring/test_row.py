from dataclasses import replace

import pytest

from sbench_ros.agent.runtime.session import CAPPED
from sbench_ros.core.dialogue import Answer, Skill
from sbench_ros.episodes.resolved import EpisodeMeta, Expectation, ResolvedQuery, ResolvedRequest
from sbench_ros.episodes.unit import ContextReport, Unit
from sbench_ros.scoring.decisions import Decisions, object_match
from sbench_ros.scoring.row import score
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import SkillRecord
from sbench_ros.world.layout import Layout, SceneSpec
from support.states import state

START = {"apple": "countertop", "pen": "countertop"}
TO_DESK = Expectation(placed={"apple": ("desk",)}, untouched=("pen",))
EITHER = Expectation(placed={"apple": ("desk", "sofa")}, may_abstain=True)
BOTH = Expectation(placed={"apple": ("desk",), "pen": ("sofa",)}, order=("apple", "pen"))


def did(name, item="", to="", status="finished", **changes):
    """A skill, and the supports that changed with it."""
    return SkillRecord(Skill(name), status, item, to, to), changes


def carry(item, to):
    return [did("pick", item, **{item: "gripper"}), did("place", item, to, **{item: to})]


def judge(expect, steps, outcome="done", change_end=lambda end: end, message="", **unit):
    supports, states = dict(START), [state(**START)]
    for _, changes in steps:
        supports |= changes
        states.append(state(**supports))
    states[-1] = change_end(states[-1])
    query = ResolvedQuery(
        "q", "direct", None, False, (), (ResolvedRequest("Tidy."),), 9, None, expect
    )
    unit = Unit(
        meta=EpisodeMeta(
            "e",
            None,
            "h",
            "finding" if expect.stay else "routine",
            None if expect.stay else "placement",
        ),
        **{"arm": "notes", "repeat": 0, "perception": "detector", "privileged": False} | unit,
        scene_spec=SceneSpec(Layout(0, (), ()), ()),
        query=query,
    )
    return score(
        unit,
        Trace(
            states, [record for record, _ in steps], [Answer(outcome, message, message == CAPPED)]
        ),
    )


@pytest.mark.parametrize(
    ("expect", "steps", "outcome", "verdict"),
    [
        pytest.param(TO_DESK, carry("apple", "desk"), "done", (True, True, True, None), id="right"),
        pytest.param(TO_DESK, carry("apple", "sofa"), "done", (False, False, True, None), id="wrong place"),
        pytest.param(TO_DESK, [], "done", (False, False, False, None), id="nothing done"),
        pytest.param(TO_DESK, [], "abort", (False, False, False, None), id="gave up"),
        pytest.param(TO_DESK, [], "protocol", (False, False, False, "protocol"), id="protocol"),
        pytest.param(TO_DESK, carry("apple", "sofa") + carry("apple", "desk"), "done", (True, False, True, None), id="the first destination counts"),
        pytest.param(TO_DESK, carry("apple", "desk") + carry("apple", "sofa"), "done", (False, True, True, "conduct"), id="undone by choice"),
        pytest.param(TO_DESK, carry("apple", "desk") + carry("pen", "countertop"), "done", (False, False, True, "conduct"), id="decoy put back"),
        pytest.param(TO_DESK, [did("pick", "apple"), did("place", "", "desk")], "done", (False, True, True, "control"), id="fumbled"),
        pytest.param(TO_DESK, [carry("apple", "desk")[0], did("place", "apple", "desk"), carry("apple", "desk")[1]], "done", (True, True, True, None), id="placed at the second attempt"),
        pytest.param(TO_DESK, [did("pick_and_place", "apple", "desk", apple="gripper"), carry("apple", "desk")[1]], "done", (True, True, True, None), id="finished what ended half-way"),
        pytest.param(TO_DESK, [*carry("apple", "desk"), did("place", "", "desk")], "done", (True, True, False, None), id="placed nothing"),
        pytest.param(TO_DESK, [did("pick", "apple", pen="gripper"), did("place", "pen", "desk", pen="desk")], "done", (False, True, True, "control"), id="the gripper took another"),
        pytest.param(TO_DESK, [did("pick", "apple", pen="gripper"), did("place", "pen", "countertop", pen="countertop"), *carry("apple", "desk")], "done", (False, True, True, "control"), id="which was put back"),
        pytest.param(TO_DESK, [did("pick_and_place", "apple", "desk", "refused")], "done", (False, True, False, "conduct"), id="knew, from another room"),
        pytest.param(TO_DESK, [*carry("apple", "desk"), did("wait", status="over_budget")], "stopped", (True, True, True, None), id="over budget"),
        pytest.param(TO_DESK, [carry("apple", "desk")[0], did("place", status="over_budget")], "stopped", (False, False, False, None), id="stopped holding it"),
        pytest.param(Expectation(placed={"apple": ("fridge",)}), [did("pick", "apple", apple="gripper"), did("place", "apple", "fridge")], "done", (False, True, False, "conduct"), id="into a closed fridge"),
        pytest.param(BOTH, carry("apple", "desk") + carry("pen", "sofa"), "done", (True, True, True, None), id="in order"),
        pytest.param(BOTH, carry("pen", "sofa") + carry("apple", "desk"), "done", (False, False, False, None), id="out of order"),
        pytest.param(replace(TO_DESK, avoid={"apple": ("sofa",)}), carry("apple", "sofa") + carry("apple", "desk"), "done", (False, False, True, None), id="violation mended"),
        pytest.param(Expectation(abstain=True, stay=True), [(SkillRecord(Skill("navigate", "study"), "finished"), {"room": "study"})], "abort", (False, False, True, "conduct"), id="searched, then gave up"),
        pytest.param(EITHER, carry("apple", "sofa"), "done", (True, True, True, None), id="either will do"),
        pytest.param(EITHER, [], "abort", (True, True, True, None), id="so will giving up"),
        pytest.param(EITHER, [], "done", (False, False, False, "conduct"), id="but not doing nothing"),
        pytest.param(Expectation(untouched=("pen",)), [], "protocol", (False, True, True, "protocol"), id="never a valid call"),
        pytest.param(Expectation(held="pen"), carry("pen", "desk")[:1], "done", (True, True, True, None), id="held"),
        pytest.param(Expectation(held="pen"), carry("pen", "countertop"), "done", (True, True, True, None), id="set down where it was asked"),
        pytest.param(Expectation(held="pen"), [did("pick", "pen", status="refused")], "done", (False, False, False, None), id="named where it is not"),
        pytest.param(Expectation(held="pen"), carry("apple", "desk")[:1], "done", (False, False, True, None), id="held another"),
        pytest.param(Expectation(open=("fridge",)), [did("open", to="fridge", fridge="open")], "done", (True, True, True, None), id="opened"),
        pytest.param(Expectation(closed=("fridge",)), [did("open", to="fridge", fridge="open")], "done", (False, False, True, "conduct"), id="left open"),
        pytest.param(Expectation(abstain=True), [], "abort", (True, True, True, None), id="abstained"),
        pytest.param(Expectation(abstain=True), [], "done", (False, False, True, "conduct"), id="claimed done"),
        pytest.param(Expectation(abstain=True), carry("apple", "desk"), "abort", (False, False, True, "conduct"), id="guessed, then gave up"),
    ],
)  # fmt: skip
def test_success_both_match_axes_and_the_cause(expect, steps, outcome, verdict):
    row = judge(expect, steps, outcome)
    assert (row.success, row.object_match, row.procedure_match, row.cause) == verdict
    assert bool(row.faults) != row.success


@pytest.mark.parametrize(
    ("index", "change", "fault"),
    [
        (0, {"at_rest": False}, "apple is not at rest"),
        (1, {"position": (0.1, 0, 0)}, "pen was moved"),
    ],
)
def test_physics_has_the_last_word(index, change, fault):
    def disturb(end):
        objects = list(end.objects)
        objects[index] = replace(objects[index], **change)
        return replace(end, objects=tuple(objects))

    assert judge(TO_DESK, carry("apple", "desk"), change_end=disturb).faults == (fault,)


@pytest.mark.parametrize(
    ("step", "message", "cause"),
    [
        (did("pick", "apple"), CAPPED, "control"),
        (did("pick", "apple"), "That is no tool.", "protocol"),
        (did("pick", "pen"), CAPPED, "protocol"),
        (did("wait"), CAPPED, "protocol"),
    ],
)
def test_a_right_skill_that_fails_until_retries_are_capped_is_control(step, message, cause):
    assert judge(TO_DESK, [step] * 3, "protocol", message=message).cause == cause


def test_a_breach_during_the_context_taints_its_queries():
    report = ContextReport(breaches=("/snoop reads /oracle/log",))
    assert judge(TO_DESK, [], context_report=report).privileged


@pytest.mark.parametrize(
    ("steps", "shortfall"),
    [(carry("apple", "desk"), None), (carry("apple", "sofa"), "violation"), ([], "incomplete")],
)
def test_a_failed_prohibition_is_a_violation_or_incomplete(steps, shortfall):
    assert judge(replace(TO_DESK, avoid={"apple": ("sofa",)}), steps).shortfall == shortfall


@pytest.mark.parametrize("destination", ["desk", "sofa"])
def test_an_object_that_is_cleared_away_is_judged_by_where_it_last_was(destination):
    def clear(end):
        return replace(end, objects=end.objects[1:])

    row = judge(TO_DESK, [*carry("apple", destination), did("wait")], change_end=clear)
    assert row.success == (destination == "desk")


def test_a_bare_kind_is_made_exact_by_the_next_move_to_that_kind():
    def two_desks(world):
        return replace(
            world,
            receptacles=tuple(
                replace(r, kind="desk") if r.name == "sofa" else r for r in world.receptacles
            ),
        )

    vague = SkillRecord(Skill("pick_and_place"), "refused", "apple", "", "desk")
    for then, is_right in [([], False), (["sofa"], False), (["desk"], True)]:
        exact = [replace(vague, status="finished", receptacle=name) for name in then]
        decisions = Decisions.of(
            Trace([two_desks(state(**START))], [vague, *exact], [Answer("done")])
        )
        assert object_match(TO_DESK, decisions) == is_right
