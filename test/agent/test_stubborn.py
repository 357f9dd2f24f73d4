"""No model, however stubborn or careless, keeps a request open or breaks a message."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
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


def value_for(schema, root, rng):
    """Mostly of the right type."""
    if "$ref" in schema:
        return value_for(root["$defs"][schema["$ref"].rpartition("/")[2]], root, rng)
    if "anyOf" in schema:
        return value_for(rng.choice(schema["anyOf"]), root, rng)
    if rng.random() < 0.02:
        return rng.choice([None, [], {}, -1, float("nan"), 10**400])
    if "enum" in schema or "const" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    if "properties" in schema:
        values = {k: value_for(s, root, rng) for k, s in schema["properties"].items()}
        if "goal_params_json" in values:
            values = {"goal_params_json": {"target": rng.choice(TEXTS), "destination": "desk"}}
        return values
    return {
        "array": lambda: [value_for(schema["items"], root, rng)] * rng.randint(1, 3),
        "boolean": lambda: rng.random() < 0.5,
        "integer": lambda: 1,
        "number": lambda: rng.choice([0, 0.6, 1]),
        "null": lambda: None,
    }.get(schema.get("type"), lambda: rng.choice(TEXTS[: rng.choice([1, 5, 99])]))()


def stubborn(rng):
    """It never ends a request of its own accord, and likes to say the same again."""
    said = {}

    def complete(request):
        tools = [t for t in request.tools if t.name not in ("Done", "Abort", "emit_prompt")]
        if tools and (request.role not in said or rng.random() < 0.8):
            tool = rng.choice(tools)
            arguments = value_for(tool.parameters, tool.parameters, rng)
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
@given(rng=st.randoms(use_true_random=True))
def test_a_request_ends(planner, rng):
    session = AgentSession(
        load_plugin("arms", "sectioned"),
        stubborn(rng),
        HouseInfo(ROOMS, ("desk",)),
        SessionSettings(planner=planner, ids_in_notes=rng.random() < 0.5),
        takes_images=False,
        report=carry,
        planner=openral_planner() if planner == "openral" else None,
    )
    session.perceive([view()], [])
    session.hear(Prompt(1, is_request=True, text="Tidy up."))
    skills = 0
    for _ in range(MOST_TICKS):
        turn = session.tick("request")
        for news in filter(None, (turn.tick, turn.skill, turn.answer)):
            carry(news)
        session.restore(json.loads(json.dumps(session.snapshot())))
        skills += bool(turn.skill)
        if turn.answer or skills > BUDGET:
            return
        if turn.skill:
            canceled = session.tick("heartbeat", glimpse=view(passing=True)).cancel
            session.perceive([view(room=rng.choice(ROOMS))], [])
            session.end_skill(turn.skill, rng.choice(["", "No."]), canceled=canceled)
        else:
            assert turn.follow_up
    pytest.fail("the request did not end")
