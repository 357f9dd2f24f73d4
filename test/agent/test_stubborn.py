"""No model, however stubborn or careless, keeps a request open or breaks a message."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.planners.base import House
from sbench_ros.agent.runtime.session import Mind
from sbench_ros.agent.settings import MindSettings
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.model import ModelReply
from sbench_ros.core.plugins import load_plugin
from support.chat_server import call
from support.minds import ROOMS, view
from support.openral import needs_openral

BUDGET = 12
# Between two skills come 8 calls, each after an invalid one, and a few of the planner's own.
MOST_TICKS = (BUDGET + 1) * 24
TEXTS = ["mug", "o00000a", "den", "t1", "t1.1", "", "all", "a\x00b", "\ud83d", "\n## Request", "{"]


def value_for(schema, root, dice):
    """Mostly of the right type."""
    if "$ref" in schema:
        return value_for(root["$defs"][schema["$ref"].rpartition("/")[2]], root, dice)
    if "anyOf" in schema:
        return value_for(dice.choice(schema["anyOf"]), root, dice)
    if dice.random() < 0.02:
        return dice.choice([None, [], {}, -1, float("nan"), 10**400])
    if "enum" in schema or "const" in schema:
        return dice.choice(schema.get("enum") or [schema["const"]])
    if "properties" in schema:
        values = {k: value_for(s, root, dice) for k, s in schema["properties"].items()}
        if "goal_params_json" in values:
            values = {"goal_params_json": {"target": dice.choice(TEXTS), "destination": "desk"}}
        return values
    return {
        "array": lambda: [value_for(schema["items"], root, dice)] * dice.randint(1, 3),
        "boolean": lambda: dice.random() < 0.5,
        "integer": lambda: 1,
        "number": lambda: dice.choice([0, 0.6, 1]),
        "null": lambda: None,
    }.get(schema.get("type"), lambda: dice.choice(TEXTS[: dice.choice([1, 5, 99])]))()


def stubborn(dice):
    """It never ends a request of its own accord, and likes to say the same again."""
    said = {}

    def complete(request):
        tools = [t for t in request.tools if t.name not in ("Done", "Abort", "emit_prompt")]
        if tools and (request.role not in said or dice.random() < 0.8):
            tool = dice.choice(tools)
            arguments = value_for(tool.parameters, tool.parameters, dice)
            said[request.role] = call(tool.name, **arguments if isinstance(arguments, dict) else {})
        request.text.encode()  # Or no server could be sent it.
        return ModelReply(said[request.role])

    return SimpleNamespace(complete=complete)


def carry(news):
    """As a ROS message would."""
    for text in json.loads(json.dumps(news, default=lambda v: getattr(v, "__dict__", ""))).values():
        for one in text if isinstance(text, list) else [text]:
            assert not isinstance(one, str) or b"\0" not in one.encode()


def openral_planner():
    from sbench_ros.agent.baselines.openral.package import load

    load()
    from sbench_ros.agent.baselines.openral._planner import OpenRALPlanner

    return OpenRALPlanner


@pytest.mark.parametrize(
    "planner", ["stepwise", "plan-first", "ledger", pytest.param("openral", marks=needs_openral)]
)
@settings(max_examples=25)
@given(dice=st.randoms(use_true_random=True))
def test_a_request_ends(planner, dice):
    mind = Mind(
        load_plugin("arms", "sectioned"),
        stubborn(dice),
        House(ROOMS, ("desk",)),
        MindSettings(planner=planner, ids_in_notes=dice.random() < 0.5),
        takes_images=False,
        report=carry,
        planner=openral_planner() if planner == "openral" else None,
    )
    mind.perceive([view()], [])
    mind.hear(Prompt(1, is_request=True, text="Tidy up."))
    skills = 0
    for _ in range(MOST_TICKS):
        turn = mind.tick("request")
        for news in filter(None, (turn.tick, turn.skill, turn.answer)):
            carry(news)
        mind.restore(json.loads(json.dumps(mind.snapshot())))
        skills += bool(turn.skill)
        if turn.answer or skills > BUDGET:
            return
        if turn.skill:
            canceled = mind.tick("heartbeat", glimpse=view(passing=True)).cancel
            mind.perceive([view(room=dice.choice(ROOMS))], [])
            mind.end_skill(turn.skill, dice.choice(["", "No."]), canceled=canceled)
        else:
            assert turn.follow_up
    pytest.fail("the request did not end")
