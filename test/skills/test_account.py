from dataclasses import replace

import pytest

from sbench_ros.core.dialogue import Skill
from sbench_ros.skills.skill_record import CONTINUED, FINISHED, events, record
from sbench_ros.skills.targets import Targets
from support.states import state

APPLE = "the red apple (o-apple)"
ON_DESK = "on the desk (r-desk) in the study"
ON_SOFA = "on the sofa (r-sofa) in the study"
FRIDGE = "the fridge (r-fridge) in the kitchen"
HOLDING = state("study", apple="gripper")
TO_DESK = Targets(receptacle=HOLDING.receptacle_named["desk"])


@pytest.mark.parametrize(
    ("support", "told"),
    [
        ("desk", [f"I put {APPLE} {ON_DESK}."]),
        ("sofa", [f"I dropped {APPLE} {ON_SOFA}."]),
        ("floor", [f"I dropped {APPLE} on the floor in the study."]),
        ("", [f"I dropped {APPLE} in the study."]),
        ("gripper", []),
    ],
)
def test_a_thing_is_put_only_where_it_was_sent(support, told):
    failure = [f"I tried to put something {ON_DESK}, and failed."] * (support != "desk")
    after = state("study", apple=support)
    assert events(Skill("place"), FINISHED, TO_DESK, HOLDING, after) == told + failure


def test_a_blocked_drive_says_where_it_stopped_and_what_fell():
    after = state("study", apple="sofa")
    assert events(Skill("navigate"), FINISHED, Targets(room="kitchen"), HOLDING, after) == [
        f"I dropped {APPLE} {ON_SOFA}.",
        "I tried to go to the kitchen, and stopped in the study.",
    ]


@pytest.mark.parametrize(
    ("verb", "door", "told"),
    [
        ("open", "open", f"I opened {FRIDGE}."),
        ("open", "closed", f"I tried to open {FRIDGE}, and failed."),
        ("close", "open", f"I tried to close {FRIDGE}, and failed."),
    ],
)
def test_a_door_that_stayed_was_not_moved_the_other_way(verb, door, told):
    now = state(fridge=door)
    targets = Targets(receptacle=now.receptacle_named["fridge"])
    assert events(Skill(verb), FINISHED, targets, now, now) == [told]


def test_a_later_turn_at_a_place_is_about_what_was_held():
    targets, now = replace(TO_DESK, item=HOLDING.held), state("study", apple="desk")
    assert record(Skill("place"), CONTINUED, targets, now).item == "apple"
    assert events(Skill("place"), FINISHED, targets, now, now) == [f"I put {APPLE} {ON_DESK}."]
