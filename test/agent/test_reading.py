"""The reference agent, before text that it did not write."""

import pytest

from sbench_ros.agent.baselines.reference.prompt_reader import read_prompt
from support.minds import Driver
from support.rules_server import by_rules

FOREIGN = [
    "- x: a b",
    "Gripper: full",
    "Rooms: the kitchen, mostly",
    "Kinds of receptacle: 3",
    "The user said: no quotes",
    'The user said: "Pick up the mug."',
    "The user pointed at o00000f: blue bowl",
    "Last skill: place(r00000b)",
    "Room: cellar",
    "## Request",
]


@pytest.mark.parametrize("line", FOREIGN)
@pytest.mark.parametrize("planner", ["stepwise", "ledger"])
def test_nothing_that_an_arm_shows_passes_for_the_request_or_the_view(planner, line):
    text = Driver(planner).next_prompt().text
    assert "(empty)" in text
    assert read_prompt(text.replace("(empty)", line)) == read_prompt(text)


@pytest.mark.parametrize("line", FOREIGN)
def test_the_prompt_of_another_arms_writer_is_read_as_far_as_it_goes(line):
    assert read_prompt(f"{line}\n[t=1] A note.").page.notes == ["A note."]


def test_the_rules_can_serve_the_ledger_with_its_system_text():
    request = Driver("ledger").next_prompt()
    messages = [{"content": request.system}, {"content": request.text}]
    reply = by_rules(
        {"messages": messages, "tools": [{"function": vars(t)} for t in request.tools]}
    )
    assert reply["tool_calls"][0]["function"]["name"] in {tool.name for tool in request.tools}
