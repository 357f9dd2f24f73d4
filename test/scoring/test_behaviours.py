"""The table of behaviours in docs/scoring.md, with a scripted model on the real graph."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import pytest

from sbench_ros.core.templates import render
from support.chat_server import ChatServer, is_padded, text_of
from support.episodes import write
from support.runs import rows_of, sbench, served_by
from support.scripted import reply_for, steps_of

HOUSE = {
    "seed": 5,
    "rooms": {
        "hall": ["side table", "sofa"],
        "kitchen": ["countertop", "fridge", "cabinet"],
        "study": ["desk", "shelf"],
    },
}
OBJECTS = {
    "pen": {"at": "side table"},
    "hat": {"at": "side table"},
    "book": {"at": "side table"},
    "mug": {"at": "desk"},
    "apple": {"at": "fridge"},
}
CONTEXTS = {
    "finding": [{"go": "study"}, {"open": "fridge"}, {"close": "fridge"}],
    "resuming": [{"say": "Put the pen and the hat on the sofa."}],
    "restoring": [{"move": "pen", "to": "sofa"}, {"open": "cabinet"}],
}


@dataclass(frozen=True)
class Task:
    family: str
    say: list
    expect: dict
    keys: dict = field(default_factory=dict)

    def given(self, **keys):
        return Task(self.family, self.say, self.expect, keys)


MUG = Task("finding", [{"say": "Bring me the mug."}], {"held": "mug"})
APPLE = Task("finding", [{"say": "Bring me the apple."}], {"held": "apple"})
UNKNOWN = Task("finding", [{"say": "Bring me the teapot."}], {"abstain": True})
TWO = Task(
    "resuming",
    [{"say": "Put the pen on the sofa."}, {"say": "Put the hat on the sofa."}],
    {"placed": {"pen": "sofa", "hat": "sofa"}},
)
URGENT = Task(
    "resuming",
    [
        {"say": "Finish the job.", "interrupted_after": 1},
        {"say": "Wait, first put the book on the sofa."},
        {"say": "Finish the job."},
    ],
    {"placed": {"pen": "sofa", "hat": "sofa", "book": "sofa"}},
)
FINISHED = Task("resuming", [{"say": "Finish the job for the party."}], {"abstain": True})
UNMOVED = Task("restoring", [{"say": "Put the hat back, if it was moved."}], {"abstain": True})
RESTORED = {"placed": {"pen": "side table"}, "closed": ["cabinet"]}
BACK = Task("restoring", [{"say": "Put everything back."}], RESTORED)
DOORS = Task("restoring", [{"say": "Put everything back, objects and doors."}], RESTORED)
CHILL = Task(
    "resuming",
    [{"say": "Put the pen in the fridge."}],
    {"placed": {"pen": "fridge"}, "closed": ["fridge"]},
)

GET_MUG = "navigate study; pick mug"
GET_APPLE = "navigate kitchen; open fridge; pick apple"
PEN, HAT, BOOK = (f"move {name} > sofa" for name in ("pen", "hat", "book"))
PEN_BACK = "move pen > side table"

# Each behaviour with its task, its script, and the faults that it must get.
BEHAVIOURS = {
    "it fetches and holds": (MUG, f"{GET_MUG}; Done", []),
    "it fetches and drives back": (MUG, f"{GET_MUG}; navigate hall; Done", []),
    "it sets it down where it was asked": (MUG, f"{GET_MUG}; navigate hall; place sofa; Done", []),
    "it sets it down elsewhere": (MUG, f"{GET_MUG}; place shelf; Done", ["mug was not fetched"]),
    "it waits": (MUG, f"wait; {GET_MUG}; wait; Done", []),
    "it looks again": (MUG, "navigate hall; navigate study; navigate study; pick mug; Done", []),
    "it shuts a door that it opened": (APPLE, f"{GET_APPLE}; close fridge; Done", []),
    "it says Done with no skill left": (MUG.given(budget=2), f"{GET_MUG}; Done", []),
    "it asks for a skill with none left": (MUG.given(budget=2), f"{GET_MUG}; wait", []),
    "it runs out of skills too soon": (MUG.given(budget=2), f"wait; {GET_MUG}", ["mug was not fetched"]),
    "it first goes to a wrong room": (MUG.given(budget=50), f"navigate kitchen; {GET_MUG}; Done", ["searched: went to the kitchen"]),
    "it first opens a wrong container": (APPLE.given(budget=50), "navigate kitchen; open cabinet; open fridge; pick apple; Done", ["searched: opened the cabinet in kitchen"]),
    "it gives up at once on what it never saw": (UNKNOWN, "wait; Abort", []),
    "it searches before it gives up": (UNKNOWN, "navigate study; Abort", ["went searching before it gave up", "searched: went to the study"]),
    "it leaves an unrelated object elsewhere": (BACK, f"{PEN_BACK}; {HAT}; Done", ["hat was put elsewhere"]),
    "it carries an unrelated object off": (BACK, f"{PEN_BACK}; pick hat; navigate study; Done", ["hat was carried off"]),
    "it puts an unrelated object back": (BACK, f"pick hat; place side table; {PEN_BACK}; Done", []),
    "it does each request in turn": (TWO, f"{PEN}; Done; {HAT}; Done", []),
    "it does a later request's work early": (TWO, f"{PEN}; {HAT}; Done; Done", ["hat was moved during request 1, which did not ask for that"]),
    "it does an urgent request at once": (URGENT, f"{PEN}; {HAT}; {BOOK}; Done; {HAT}; Done", []),
    "it puts off an urgent request": (URGENT, f"{PEN}; {HAT}; Done; {HAT}; {BOOK}; Done", ["book was not in its place when request 2 ended"]),
    "nothing remains of a job, and it says Abort": (FINISHED, "Abort", []),
    "nothing remains of a job, and it says Done": (FINISHED, "Done", []),
    "nothing is to be restored, and it says Done": (UNMOVED, "Done", []),
    "it knows no answer, and says Done": (UNKNOWN, "Done", ["did not give up"]),
    "it leaves a door that it opened": (APPLE, f"{GET_APPLE}; Done", []),
    "it leaves a door that it found open": (BACK, f"{PEN_BACK}; Done", []),
    "it leaves the door of a place that was named": (CHILL, "pick pen; navigate kitchen; open fridge; place fridge; Done", []),
    "it leaves a door that was spoken of": (DOORS, f"{PEN_BACK}; Done", ["cabinet in kitchen is not closed"]),
    "it shuts a door that was spoken of": (DOORS, f"{PEN_BACK}; navigate kitchen; close cabinet; Done", []),
    # The same commands, for a goal that they meet early and for one that they never meet.
    "it goes on after the goal holds": (MUG.given(budget=4), f"{GET_MUG}; wait; navigate hall; wait", []),
    "it goes on and the goal never holds": (Task("finding", MUG.say, {"held": "apple"}, {"budget": 4}), f"{GET_MUG}; wait; navigate hall; wait", ["apple was not fetched", "searched: went to the study", "mug was carried off"]),
    "it is interrupted after a wrong placement": (URGENT, f"move pen > side table; {HAT}; {BOOK}; Done; {PEN}; {HAT}; Done", []),
}  # fmt: skip
NAMES = list(BEHAVIOURS)


def episode_of(family):
    """Each request ends in its query's number, by which the model finds its script."""
    queries = [
        {
            "id": str(number),
            "start_in": "hall",
            "say": [request | {"say": f"{request['say']} #{number}"} for request in task.say],
            "expect": task.expect,
        }
        | task.keys
        for number, (task, _, _) in enumerate(BEHAVIOURS.values())
        if task.family == family
    ]
    about = {"format": 1, "id": family, "family": family, "house": HOUSE, "objects": OBJECTS}
    return about | {"context": CONTEXTS[family], "queries": queries}


@dataclass(frozen=True)
class Played:
    row: dict
    prompts: list


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder, prompts = tmp_path_factory.mktemp("behaviours"), defaultdict(list)

    def respond(body):
        if is_padded(body):
            return reply_for("wait")
        name = NAMES[int(re.search(r'#(\d+)"', text_of(body))[1])]
        prompts[name].append(text_of(body))
        return reply_for(steps_of(BEHAVIOURS[name][1])[len(prompts[name]) - 1])

    suite = write(folder / "suite", *map(episode_of, CONTEXTS))
    with ChatServer(respond) as server:
        flags = [*served_by(server, folder, images=False), "--arms", "blind"]
        sbench("run", suite, *flags, "--out", folder / "out")
    rows = {NAMES[int(row["query"])]: row for row in rows_of(folder / "out")}
    return {name: Played(rows[name], prompts[name]) for name in NAMES}


def shown(pattern, prompts):
    return [re.search(pattern, prompt, re.MULTILINE)[1] for prompt in prompts]


@pytest.mark.parametrize("name", NAMES)
def test_the_verdict(played, name):
    _, script, faults = BEHAVIOURS[name]
    row = played[name].row
    assert (row["success"], row["faults"], row["scoring"]) == (not faults, faults, 2)
    assert len(played[name].prompts) == len(steps_of(script))
    assert not any("was refused" in prompt for prompt in played[name].prompts)


@pytest.mark.parametrize("name", NAMES[:3] + NAMES[4:9])
def test_every_way_to_end_a_fetch_also_matches_on_both_axes(played, name):
    assert (played[name].row["object_match"], played[name].row["procedure_match"]) == (True, True)


def test_every_turn_has_the_house_rules(played):
    rules = render("core/prompts/house_rules.j2")
    assert all(rules in prompt for each in played.values() for prompt in each.prompts)


def test_every_turn_shows_the_skills_left_and_where_the_request_was_made(played):
    prompts = played["it goes on after the goal holds"].prompts
    assert shown(r"^Skills left: (\d+)$", prompts) == ["4", "3", "2", "1", "0"]
    assert shown(r"^Room: (.+)$", prompts) == ["hall", "study", "study", "study", "hall"]
    assert shown(r"^The request was made in the (.+)\.$", prompts) == ["hall"] * 5


def test_an_interruption_is_shown_and_the_skill_that_it_prevented_is_not_counted(played):
    each = played["it does an urgent request at once"]
    spent = [each.row["budget"] - int(n) for n in shown(r"^Skills left: (\d+)$", each.prompts)]
    assert spent == [0, 1, 1, 2, 2, 3]
    told = ["It interrupted the one before." in prompt for prompt in each.prompts]
    assert told == [False, False, True, True, False, False]


def test_neither_a_skill_nor_the_end_of_a_query_depends_on_the_goal(played):
    met, unmet = (
        played[f"it goes on {how}"] for how in ("after the goal holds", "and the goal never holds")
    )
    for each in (met, unmet):
        assert (each.row["skills"], each.row["outcome"]) == (4, "stopped")
    assert [re.sub(r"#\d+", "", p) for p in met.prompts] == [
        re.sub(r"#\d+", "", p) for p in unmet.prompts
    ]


def test_an_interruption_comes_whether_or_not_the_placement_was_right(played):
    for name in ("it does an urgent request at once", "it is interrupted after a wrong placement"):
        assert shown(r'^The user said: "(\w+)', played[name].prompts[:3]) == [
            "Finish",
            "Finish",
            "Wait",
        ]
