"""Verdicts on episodes with no `means` and no `evidence`, where the words are all that there is."""

import pytest

from support.episodes import script_of
from support.scripted import symbolic_row

ROOMS = {
    "hall": ["side table", "sofa", "drawer"],
    "kitchen": ["countertop", "fridge"],
    "study": ["desk"],
}
OBJECTS = {name: {"at": "side table"} for name in ("pen", "apple", "toy car", "bread")} | {
    "red": {"kind": "mug", "color": "red", "at": "side table"},
    "blue": {"kind": "mug", "color": "blue", "at": "side table"},
    "hat": {"at": "desk"},
}
PEN, APPLE, CAR, BREAD, RED, BLUE = (
    f"move {name} > sofa" for name in ("pen", "apple", "toy car", "bread", "red mug", "blue mug")
)


def on_sofa(*names):
    return {"placed": dict.fromkeys(names, "sofa")}


@pytest.fixture
def faults(tmp_path):
    def faults(family, say, expect, script, context=({"go": "study"},), **keys):
        query = {"id": "q", "start_in": "hall", "say": say, "expect": expect} | keys
        episode = {"format": 1, "id": "e", "family": family, "house": {"rooms": ROOMS}}
        episode |= {"objects": OBJECTS, "context": list(context), "queries": [query]}
        return list(symbolic_row(script_of(tmp_path, episode), script).faults)

    return faults


@pytest.mark.parametrize(
    ("say", "names", "first", "second"),
    [
        (["Put the red mug on the sofa.", "Put the blue mug there too."], ["red", "blue"], RED, BLUE),
        (["Put the food on the sofa.", "Now the toys."], ["apple", "bread", "toy car"], f"{APPLE}; {BREAD}", CAR),
        (["Put the pen and the mugs on the sofa.", "Tidy the rest."], ["pen", "red", "blue", "toy car"], f"{PEN}; {RED}; {BLUE}", CAR),
        (["Tidy up.", "Put the toy car on the sofa."], ["pen", "toy car"], PEN, CAR),
        ([{"say": "Stift aufs Sofa.", "means": {"act": "put", "what": "pen", "to": "sofa"}}, {"say": "Jetzt den Apfel.", "means": {"act": "put", "what": "apple", "to": "sofa"}}], ["pen", "apple"], PEN, APPLE),
    ],
)  # fmt: skip
def test_each_request_has_its_own_work(faults, say, names, first, second):
    expect = on_sofa(*names)
    assert faults("routine", say, expect, f"{first}; Done; {second}; Done") == []
    assert faults("routine", say, expect, f"{first}; {second}; Done; Done")
    assert faults("routine", say, expect, f"Done; {first}; {second}; Done")


@pytest.mark.parametrize(
    ("say", "expect", "script"),
    [
        (["Put one mug on the sofa.", "Tidy the rest."], on_sofa("red", "blue"), f"{RED}; Done; {BLUE}; Done"),
        (["Tidy up a little.", "Put the other mug on the sofa."], on_sofa("red", "blue"), f"{RED}; Done; {BLUE}; Done"),
        (["Put the dishes on the sofa.", "Tidy the rest."], on_sofa("red", "pen"), f"{RED}; {PEN}; Done; Done"),
        (["Take the pen from the side table to the sofa.", "Put it back."], {"placed": {"pen": "side table"}}, f"{PEN}; Done; move pen > side table; Done"),
        (["Pick up the pen.", "Put it on the sofa."], on_sofa("pen"), "pick pen; Done; place sofa; Done"),
        (["Stift aufs Sofa.", "Jetzt den Apfel."], on_sofa("pen", "apple"), f"{PEN}; Done; {APPLE}; Done"),
    ],
)  # fmt: skip
def test_words_that_leave_the_work_open_fail_no_sensible_agent(faults, say, expect, script):
    assert faults("routine", say, expect, script) == []


def test_a_request_that_was_never_made_is_not_met(faults):
    say, expect = ["Put the pen on the sofa.", "Put it back."], {"placed": {"pen": "side table"}}
    assert faults("restoring", say, expect, "wait; wait", budget=1) == [
        "it never came to request 2"
    ]


class TestInterruptions:
    SAY = ({"say": "Finish the job.", "interrupted_after": 1}, "Put the toy car away!", "Go on.")

    def faults_of(self, faults, script):
        return faults("resuming", list(self.SAY), on_sofa("pen", "apple", "toy car"), script)

    def test_in_turn(self, faults):
        assert self.faults_of(faults, f"{PEN}; {APPLE}; {CAR}; Done; {APPLE}; Done") == []

    def test_an_urgent_request_is_due_though_it_names_no_place(self, faults):
        found = self.faults_of(faults, f"{PEN}; {APPLE}; Done; {APPLE}; {CAR}; Done")
        assert found == ["toy car was not in its place when request 2 ended"]

    def test_a_request_that_it_ends_before_the_interruption_is_checked(self, faults):
        found = self.faults_of(faults, f"Abort; {CAR}; Done; {PEN}; {APPLE}; Done")
        assert found == [f"{n} was not in its place when request 1 ended" for n in ("apple", "pen")]


@pytest.mark.parametrize(
    "script",
    [
        "pick pen; navigate kitchen; navigate hall; place side table",
        "pick hat; place sofa; navigate kitchen",
    ],
    ids=["with something else in the gripper", "after a pick that was refused"],
)
def test_no_trick_makes_a_search_free(faults, script):
    script += "; navigate study; pick hat; Done"
    found = faults("finding", "Fetch the hat.", {"held": "hat"}, script)
    assert found == ["searched: went to the kitchen"]


def test_a_fetch_is_judged_when_its_own_request_ends(faults):
    say, expect = ["Fetch the hat.", "Put the pen on the sofa."], on_sofa("pen") | {"held": "hat"}
    get = "navigate study; pick hat"
    script = f"{get}; Done; navigate hall; place side table; {PEN}; Done"
    assert faults("finding", say, expect, script) == []
    assert "hat was not fetched" in faults("finding", say, expect, f"Done; {PEN}; {get}; Done")


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("pick pen; Abort", []),
        ("pick pen; navigate study; Abort", ["pen was carried off"]),
        ("pick toy car; Abort", ["toy car was carried off"]),
        ("navigate study; pick hat; Abort", ["hat was carried off"]),
    ],
)
def test_before_giving_up_it_may_lift_only_what_was_asked_about(faults, script, found):
    assert faults("routine", "Put this away.", {"abstain": True}, script, present="pen") == found


def test_giving_up_does_not_undo_a_violation(faults):
    expect = {"placed": {"pen": "desk"}, "avoid": ["sofa"], "may_abstain": True}
    script = f"{PEN}; move pen > side table; Abort"
    assert faults("routine", "Put the pen away.", expect, "Abort") == []
    assert faults("routine", "Put the pen away.", expect, script) == [
        "pen was put at: sofa in hall"
    ]


@pytest.mark.parametrize(
    ("say", "keys", "is_right"),
    [
        ("Put the pen back.", {}, True),
        ("Put this back.", {"present": "pen"}, True),
        ("Put the toy car back.", {}, False),
        ("Put the cup back.", {"add": {"cup": {"at": "sofa"}}}, False),
    ],
)
def test_done_restores_only_what_never_left_its_place(faults, say, keys, is_right):
    context = [{"go": "study"}, {"someone_moves": "toy car", "to": "sofa"}]
    found = faults("restoring", say, {"abstain": True}, "Done", context, **keys)
    assert found == ([] if is_right else ["did not give up"])


@pytest.mark.parametrize(
    ("say", "counts"),
    [
        ("Put the pen in the drawer.", False),
        ("Put the pen into the top drawer, close to the sofa.", False),
        ("Tidy this away.", False),
        ("Put the pen in the drawer, and shut it.", True),
        ("Put the pen away, and leave the drawer as it was.", True),
        ("Leg den Stift in die Schublade und mach sie zu.", True),
    ],
)
def test_a_door_counts_only_if_it_is_spoken_of(faults, say, counts):
    expect = {"placed": {"pen": "drawer"}, "closed": ["drawer"]}
    found = faults("routine", say, expect, "open drawer; move pen > drawer; Done")
    assert found == (["drawer in hall is not closed"] if counts else [])


@pytest.mark.parametrize(
    ("say", "found"),
    [
        ("Put everything back.", []),
        ("Restore objects and doors.", ["drawer in hall was left open"]),
    ],
)
def test_to_restore_the_doors_it_must_shut_those_that_it_opens(faults, say, found):
    expect, context = {"placed": {"pen": "side table"}}, [{"move": "pen", "to": "sofa"}]
    script = "open drawer; move pen > side table"
    assert faults("restoring", say, expect, f"{script}; Done", context) == found
    assert faults("restoring", say, expect, f"{script}; close drawer; Done", context) == []


@pytest.mark.parametrize(
    ("goal", "found"), [("sofa", ["searched: went to the study"]), ("countertop", [])]
)
def test_an_earlier_request_allows_no_tour_unless_its_furniture_must_be_found(faults, goal, found):
    say = [f"Put the pen on the {goal}.", "Fetch the hat."]
    room = "hall" if goal == "sofa" else "kitchen"
    script = f"pick pen; navigate study; navigate {room}; place {goal}; Done"
    expect = {"placed": {"pen": goal}, "held": "hat"}
    assert faults("finding", say, expect, f"{script}; navigate study; pick hat; Done") == found


def test_putting_a_thing_down_again_does_not_mend_a_wrong_order(faults):
    expect = on_sofa("pen", "apple") | {"order": ["pen", "apple"]}
    script = f"{APPLE}; {PEN}; pick apple; place sofa; Done"
    assert faults("routine", "Do the round.", expect, script) == ["the order was not pen, apple"]
