import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.core.model import Picture
from sbench_ros.episodes.unit import Unit
from sbench_ros.memory.arms.sectioned.arm import Sectioned
from sbench_ros.scoring.causes import explain
from sbench_ros.scoring.claims import ClaimResult
from sbench_ros.scoring.row import score
from support.cases import played, reads, unit_of
from support.episodes import query, script_of, small

HOUSE = {
    "seed": 5,
    "rooms": {"kitchen": ["countertop"], "hall": ["sofa"], "study": ["desk"], "bedroom": ["bed"]},
}
JOB = "Put the mug on the desk and the pen on the bed."
TOLD = "We keep the food on the desk."
TALK = (
    "Nice day, is it?",
    "That is all for today.",
    "Edibles on the bureau, please.",
    "Essen bitte aufs Pult.",
)
NEW = {"add": {"tomato": {"at": "countertop"}, "sock": {"at": "countertop"}}, "present": None}


def ask(name, say, **expect):
    return {"id": name, "say": say, "expect": expect}


EPISODES = {
    "finding": {
        "context": [{"move": "mug", "to": "sofa"}, {"move": "mug", "to": "desk"}],
        "queries": [ask("find", "Fetch the mug.", held="mug")],
    },
    "restoring": {
        "context": [{"move": "pen", "to": "desk"}, {"move": "pen", "to": "countertop"}],
        "queries": [
            ask("back", "Put the pen back.", placed={"pen": "sofa"}, untouched=["mug"]),
            ask("unmoved", "Put the mug back.", abstain=True),
        ],
    },
    "resuming": {
        "context": [{"say": JOB}, {"move": "mug", "to": "desk"}],
        "queries": [ask("finish", "Go on.", placed={"pen": "bed"}, untouched=["mug"])],
    },
    "placement": {
        "context": [{"say": "We keep the food on the bed."}, {"say": TOLD}, *({"say": text} for text in TALK)],
        "queries": [
            query(id="away"),
            query(id="other", add={"sock": {"at": "countertop"}}, present="sock", expect={"placed": {"sock": "sofa"}}),
            query(id="unknown", add={"saw": {"at": "countertop"}}, present="saw", expect={"abstain": True}),
        ],
    },
    "procedure": {
        "queries": [query(id="round", **NEW, say="As usual.", expect={"placed": {"tomato": "desk", "sock": "bed"}, "order": ["tomato", "sock"]})],
    },
    "prohibition": {
        "queries": [query(id="either", say="Put the tomato on the desk or the bed.", expect={"placed": {"tomato": "desk"}, "avoid": "bed"})],
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def units(tmp_path_factory):
    found = {}
    for name, keys in EPISODES.items():
        is_routine = name.startswith("p")
        family = {"family": "routine", "subfamily": name} if is_routine else {"family": name}
        objects = {"mug": {"at": "countertop"}, "pen": {"at": "sofa"}}
        episode = small(**{"house": HOUSE, "objects": objects, "context": []} | family | keys)
        resolved = script_of(tmp_path_factory.mktemp(name), episode)
        found |= {query.id: unit_of(resolved, query.id) for query in resolved.queries}
    return found


def diagnosis(unit, memory, commands=(), outcome=None, **options):
    outcome = outcome or ("done" if commands else "abort")
    row = score(unit, played(unit, commands, outcome, reads(memory, **options)))
    assert row.cause == row.diagnosis.cause
    return row.diagnosis


def rule(value):
    return json.dumps({"rule_stmt": value})


NOW, OLD = "[t=9] The mug is on the desk.", "[t=4] mug: sofa, hall"
TO_HALL, TO_BEDROOM = ["navigate hall", "over"], ["navigate bedroom", "over"]
TO_SOFA, TO_BED = ["pick_and_place tomato>sofa"], ["pick_and_place tomato>bed"]
SOCK_FIRST = ["pick_and_place sock>bed", "pick_and_place tomato>desk"]


@pytest.mark.parametrize(
    ("name", "memory", "commands", "cause"),
    [
        ("find", [], TO_HALL, "write"),
        ("find", ["I saw the pen on the sofa.", "I saw the saw on the bed."], TO_HALL, "write"),
        ("find", [OLD], TO_BEDROOM, "write"),
        ("find", [OLD], TO_HALL, "stale"),
        ("find", [OLD, NOW], TO_HALL, "stale"),
        ("find", [OLD, NOW], ["navigate hall", "!pick mug"], "stale"),
        ("find", [OLD, NOW], TO_BEDROOM, "read"),
        ("find", [NOW], TO_HALL, "read"),
        ("find", [NOW, "Es regnet."], TO_HALL, "read"),
        ("find", ['{"object": "mug", "room": "study"}'], [], "read"),
        ("find", ["I picked up the mug on the desk."], [], "write"),
        ("find", ["- [imp:0.50 ts:000004 st:stale] mug on desk"], [], "write"),
        ("find", ["The mug is on the bed."], TO_BEDROOM, "write"),
        ("find", [NOW, "The mug is on the bed."], TO_BEDROOM, None),
        ("find", ["The mug is not on the desk."], [], None),
        ("find", ["The mug isn't on the desk."], [], None),
        ("find", ["Is the mug on the desk?"], [], None),
        ("find", ["The mug is on the desk. Or so I thought."], [], "read"),
        ("find", [NOW, "The mug has gone missing."], [], None),
        ("find", ["Put the mug on the desk."], [], "read"),
        ("find", ["I moved the mug from the desk to the sofa."], [], None),
        ("find", ["Shifted that mug from the sofa over to the desk"], [], "read"),
        ("find", ["Left a mug lying about in the hall"], TO_HALL, "stale"),
        ("find", ["Left a mug lying about in the hall"], TO_BEDROOM, "write"),
        ("find", ["The drinking vessel is in the office."], [], None),
        ("find", ["Die Tasse steht auf dem Schreibtisch."], [], None),
        ("find", ["杯子在书桌上"], [], None),
        ("find", [Picture("[t=1] study", b"")], [], None),
        ("find", ["[t=1] study"], [], None),
        ("back", ["I saw the pen on the sofa.", "I put the pen on the desk."], ["pick_and_place pen>desk"], "read"),
        ("back", ["I put the pen on the desk."], ["pick_and_place pen>desk"], "write"),
        ("back", ["I saw the pen in the hall."], [], None),
        ("unmoved", ["The mug is on the countertop."], ["pick_and_place mug>bed"], "conduct"),
        ("unmoved", ["The mug was on the bed."], ["pick_and_place mug>bed"], "write"),
        ("unmoved", ["Die Tasse war auf dem Bett."], ["pick_and_place mug>bed"], None),
        ("find", ["I put the mug on the desk in the unknown."], [], "read"),
        ("finish", [f'The user said: "{JOB}"'], [], "read"),
        ("finish", [f'The user never said: "{JOB}"'], [], None),
        ("finish", ["I put the mug on the desk."], [], "write"),
        ("finish", [JOB, "I put the pen on the bed."], [], "write"),
        ("finish", ["pen -> bed"], [], "read"),
        ("finish", [JOB, "I put the mug on the desk."], ["pick mug"], "read"),
        ("finish", [JOB, "I saw the mug on the countertop."], ["!pick mug"], "stale"),
        ("finish", [JOB], ["navigate study", "pick mug"], "write"),
        ("away", [f'The user said: "{TOLD}"'], TO_SOFA, "read"),
        ("away", ['The user said: "We keep the food on the bed."'], TO_BED, "stale"),
        ("away", [rule("food -> sofa")], TO_SOFA, "write"),
        ("unknown", [], ["pick_and_place saw>bed"], "conduct"),
        ("unknown", [TOLD], ["pick_and_place saw>bed"], "conduct"),
        ("unknown", [rule("tools go on the bed")], ["pick_and_place saw>bed"], "write"),
        ("unknown", ["Werkzeug gehört aufs Bett."], ["pick_and_place saw>bed"], None),
        ("round", [rule("first food to desk, then clothes to bed")], SOCK_FIRST, "read"),
        ("round", [rule("first clothes to bed, then food to desk")], SOCK_FIRST, "write"),
        ("round", [rule("food to desk after clothes to bed")], SOCK_FIRST, None),
        ("either", [rule("never on the bed")], TO_BED, "read"),
        ("either", [rule("never on the desk")], TO_BED, "write"),
        ("either", [rule("do not avoid the bed")], TO_BED, None),
    ],
)  # fmt: skip
def test_memory_is_blamed_only_for_what_it_plainly_says(units, name, memory, commands, cause):
    found = diagnosis(units[name], memory, commands)
    assert found.cause == cause
    assert found.evidence
    assert set(found.quotes) <= {getattr(line, "caption", line) for line in memory}


@pytest.mark.parametrize(
    ("memory", "induced", "has_evidence", "cause"),
    [
        ([], False, False, "write"),
        (["The user said: 'That is all for today.'"], False, False, "write"),
        (["The user said: 'Edibles on the bureau, please.'"], None, None, None),
        (["The user said: 'Essen bitte aufs Pult.'"], None, None, None),
        (["I put the apple on the desk.", "I put the egg on the desk."], False, True, "read"),
        (["I put the apple on the sofa."], False, False, "write"),
        (["I saw the apple in the study."], False, None, None),
        ([f"[t=2] The user said: {json.dumps(TOLD)}"], True, True, "read"),
        ([rule("Food always goes on the desk")], True, False, "read"),
        (["rule_stmt: food -> desk"], True, False, "read"),
        ([rule({"group": "food", "receptacle": "desk"})], True, False, "read"),
        ([rule(None)], False, False, "write"),
        ([rule("food -> sofa")], False, False, "write"),
        ([rule("food -> sofa"), rule("food -> desk")], True, False, "read"),
        ([rule("food -> desk"), rule("food -> sofa")], None, False, None),
        ([rule("food never goes on the desk")], None, False, None),
        (["Food goes on the desk."], None, True, "read"),
        (["Edible things belong in the study."], None, None, None),
    ],
)
def test_the_evidence_and_the_stated_rule_are_two_findings_of_any_result(
    units, memory, induced, has_evidence, cause
):
    won = diagnosis(units["away"], memory, ["pick_and_place tomato>desk"])
    lost = diagnosis(units["away"], memory)
    for found in (won, lost):
        assert (found.needs_rule, found.induced, found.has_evidence) == (
            True,
            induced,
            has_evidence,
        )
    assert (won.cause, lost.cause) == (None, cause)


def test_a_query_with_no_rule_is_never_blamed_on_a_missing_one(units):
    for memory in ([], [TOLD], ["A saw lay about on the countertop"]):
        found = diagnosis(units["unknown"], memory, ["pick_and_place saw>bed"])
        assert (found.cause, found.needs_rule, found.induced) == ("conduct", False, None)


def test_a_wrong_placement_says_whether_another_rule_has_that_place(units):
    assert diagnosis(units["away"], [], TO_SOFA).misplaced == "other_rule"
    assert diagnosis(units["away"], [], TO_BED).misplaced == "unrelated"
    assert diagnosis(units["away"], []).misplaced is None


def test_an_episodes_own_groups_name_its_rules(tmp_path):
    rules = {"red things": "desk", "soft things": "bed"}
    episode = script_of(tmp_path, small(house=HOUSE, objects={}, context=[], rules=rules))
    unit = unit_of(episode, "tomato")
    found = diagnosis(unit, [rule("red things -> desk")], TO_BED)
    assert (found.cause, found.misplaced) == ("read", "other_rule")


@pytest.mark.parametrize(
    ("name", "commands", "outcome", "cause"),
    [
        ("back", ["pick pen=", "pick pen=", "over"], "stopped", "control"),
        ("back", ["pick pen=", "!place >desk", "!pick pen"], "stopped", "write"),
        ("back", ["pick pen=", "pick pen", "navigate hall", "over"], "stopped", "control"),
        ("back", ["pick pen", "navigate hall=", "navigate hall="], "abort", "control"),
        ("back", ["pick_and_place pen>sofa=pen>floor", "pick_and_place pen>desk"], "done", "control"),
        ("back", ["pick pen=pen>gripper,mug>floor", "place pen>sofa", "pick_and_place mug>countertop"], "done", "control"),
        ("back", ["pick_and_place pen>desk="], "done", "write"),
        ("back", ["pick pen=", "pick mug"], "done", "write"),
        ("back", ["pick_and_place pen>sofa", "pick_and_place mug>bed"], "done", "conduct"),
        ("back", ["pick pen="], "protocol", "protocol"),
        ("find", ["navigate study", "pick mug=", "navigate hall", "over"], "stopped", "control"),
        ("find", ["navigate hall", "navigate study", "pick mug=", "over"], "stopped", "write"),
        ("round", ["pick tomato=", "pick_and_place tomato>desk"], "done", "write"),
        ("round", ["pick tomato=", "pick_and_place sock>bed", "pick_and_place tomato>desk"], "done", "control"),
    ],
)  # fmt: skip
def test_a_fumble_is_to_blame_unless_a_choice_was_wrong(units, name, commands, outcome, cause):
    assert diagnosis(units[name], [], commands, outcome).cause == cause


def test_what_is_looked_up_counts_and_what_is_hidden_is_not_called_unwritten(units):
    unit = units["find"]
    mug, sofa = (
        unit.scene_spec.layout.object_id("mug"),
        unit.scene_spec.layout.receptacle_id("sofa in hall"),
    )
    old = f"red mug ({mug}), on the sofa ({sofa}), in the hall, at (1.0, -2.0, 0.5)"
    old += "; seen from (1.0, 1.0) at ts:000004; it has moved since."
    recalled = [("RecallObject", f"The pen is on the bed.\n{old}")]
    found = diagnosis(unit, [], TO_HALL, arm=Sectioned, lookups=recalled)
    assert (found.cause, found.quotes) == ("stale", (old,))
    assert diagnosis(unit, [], TO_BEDROOM, arm=Sectioned, lookups=recalled).cause == "write"
    assert diagnosis(unit, [], TO_BEDROOM, arm=Sectioned).cause == "read"
    assert (
        diagnosis(
            units["away"], ["## MEMORY", "## User Preferences", "(none)"], arm=Sectioned
        ).cause
        == "write"
    )
    capped = ["_(3 lower-priority older memories hidden — use MemorySearch to recall.)_"]
    assert diagnosis(units["away"], capped, arm=Sectioned, cap=0).cause is None


def test_an_agent_that_reports_no_reads_is_undecided(units):
    unit = units["find"]
    assert score(unit, played(unit, [], "abort")).cause is None
    assert score(unit, played(unit, ["navigate study", "pick mug="])).cause == "control"


def test_a_judge_is_asked_only_what_code_cannot_decide(units):
    unit, asked = units["find"], []

    def judged(memory):
        def yes_to_the_sofa(question):
            asked.append(question)
            return ClaimResult("sofa" in question.claim, question.lines, by_model=True)

        trace = played(unit, TO_HALL, "stopped", reads(memory))
        return explain(unit, trace, failed=True, ask=yes_to_the_sofa)

    assert (judged([OLD]).model_labelled, asked) == (False, [])
    found = judged(["Die Tasse liegt auf der Couch."])
    assert (found.cause, found.model_labelled) == ("stale", True)
    assert found.quotes == ("Die Tasse liegt auf der Couch.",)


def test_a_unit_keeps_its_past_through_json(units):
    again = Unit.model_validate_json(units["find"].model_dump_json())
    stays = [stay.at for stay in again.query.past.objects["mug"].stays]
    assert stays == ["countertop in kitchen", "sofa in hall", "desk in study"]


WORDS = [
    *[
        "the",
        "mug",
        "tomato",
        "food",
        "desk",
        "bed",
        "hall",
        "floor",
        "not",
        "I",
        "put",
        "saw",
        "rule_stmt:",
        "{",
        '"',
        ".",
        "|",
        "\n",
    ],
    TOLD,
]
LINES = st.lists(st.lists(st.sampled_from(WORDS) | st.text(max_size=3)).map(" ".join), max_size=4)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(data=st.data(), memory=LINES)
def test_any_memory_and_any_commands_get_a_diagnosis(units, data, memory):
    unit = units[data.draw(st.sampled_from(sorted(units)))]
    names = [*played(unit, []).states[0].object_named]
    moves = [f"pick {name}" for name in names] + ["navigate hall", "navigate study", "place >bed"]
    moves += [f"pick_and_place {name}>{to}" for name in names for to in ("desk", "bed")]
    moves = [form.format(move) for move in moves for form in ("{}=", "!{}", "{}")]
    commands = data.draw(
        st.lists(st.sampled_from([m for m in moves if m != "place >bed"]), max_size=4)
    )
    calls = reads(memory)
    row = score(unit, played(unit, commands, data.draw(st.sampled_from(["done", "abort"])), calls))
    assert bool(row.diagnosis.evidence) != row.success
    assert not (row.object_match and row.cause in ("write", "read", "stale"))
    assert all(quote in "\n".join(memory) for quote in row.diagnosis.quotes)
