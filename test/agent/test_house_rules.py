"""Whatever is scored has been told: the house rules, and what each turn says of the request."""

import pytest

from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.templates import render
from support.chat_server import call
from support.minds import Driver, skill, view

RULES = render("core/prompts/house_rules.j2")
PLANNERS = ["stepwise", "plan-first", "ledger"]


def asked(planner):
    driver = Driver(planner)
    driver.session.hear(Prompt(1, is_request=True, text="Fetch the mug.", budget=7))
    if planner == "plan-first":
        driver.tick(call("DecomposeMission", subtasks=["Go to the den.", "Pick the mug."]))
    return driver


@pytest.mark.parametrize("planner", PLANNERS)
def test_every_planner_gets_the_same_rules(planner):
    assert Driver(planner).next_prompt().system.count(RULES) == 1


@pytest.mark.parametrize("planner", PLANNERS)
def test_each_turn_shows_the_skills_left_and_where_the_request_was_made(planner):
    driver = asked(planner)
    assert "\nSkills left: 7\n" in driver.next_prompt().text
    driver.tick(skill("navigate", "den"))
    driver.end(seen=view(room="den"))
    driver.restart()
    text = driver.next_prompt().text
    assert "\nSkills left: 6\n" in text
    assert "\nThe request was made in the hall." in text
    assert "\nRoom: den\n" in text


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize(("canceled", "ending"), [(True, "was interrupted"), (False, "has ended")])
def test_each_turn_shows_whether_the_last_skill_was_interrupted(planner, canceled, ending):
    driver = asked(planner)
    driver.tick(skill("navigate", "den"))
    driver.end(canceled=canceled)
    assert f"Last skill: navigate(den), which {ending}." in driver.next_prompt().text


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_request_that_cuts_another_short_says_so(planner):
    assert "It interrupted" not in Driver(planner).next_prompt().text
    assert "It interrupted the one before." in asked(planner).next_prompt().text
