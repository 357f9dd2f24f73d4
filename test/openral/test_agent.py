"""The real ReasonerCore in our Mind, against a real server."""

import json
from contextlib import contextmanager
from dataclasses import replace

import pytest

from sbench_ros.agent.baselines.openral import OpenRALAgent
from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import ModelCall, Prompt, Skill, Speech, TaskVerdict
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError, ModelUnreachableError
from sbench_ros.core.perception import Item, Observation, Pose
from sbench_ros.core.plugins import load_plugin
from sbench_ros.core.templates import render
from support.caching import cached
from support.chat_server import DROP, ChatServer, agent_at, call, is_padded, refusal, text_of
from support.openral import decompose, needs_openral, offered, skill

pytestmark = needs_openral

DESK = Item("r000001", "desk", "brown", True, (1, 2, 0.5))
MUGS = [Item(f"o00000{n}", "mug", "red", False, (1, n, 0.8), "on", DESK.id, "desk") for n in (1, 2)]
NOW = Observation(100, 1, False, "study", (DESK, *MUGS), Pose(), False, ())


def pick(target="o000001"):
    return lambda body: skill(body, "pick", target=target)


class Rig:
    """`replies` are the planner's. The judge reports `progress`, and the writer says nothing."""

    def __init__(self, replies):
        self.replies, self.bodies, self.reports, self.progress = list(replies), [], [], 0.0

    def respond(self, body):
        if "wait" not in offered(body):
            known = {
                "ReportProgress": call("ReportProgress", progress=self.progress),
                "Confirm": call("Confirm", finished=True),
                "Describe": call("Describe", answer="Two mugs."),
            }
            return known.get(offered(body)[0], {"content": ""})
        if is_padded(body):
            return call("wait")
        self.bodies.append(body)
        reply = self.replies.pop(0)
        return reply(body) if callable(reply) else reply

    def start(self, url, arm="blind", cache=None):
        endpoints = agent_at(url, retries=0)._endpoints
        agent = OpenRALAgent(endpoints | {"judge": endpoints["planner"]}, 0)
        model = agent.model(0)
        self.session = AgentSession(
            load_plugin("arms", arm),
            cached(model, cache, agent.identity, 0) if cache else model,
            HouseInfo(("study", "hall"), ("desk",)),
            SessionSettings(),
            takes_images=False,
            report=self.reports.append,
            planner=agent.planner,
        )
        self.session.perceive([NOW], [])
        self.session.hear(
            Prompt(1, is_request=True, text="Put this away.", indicated="o000002", budget=9)
        )

    def step(self, refusal=""):
        turn = self.session.tick("request")
        if turn.skill:
            self.session.end_skill(turn.skill, refusal)
        return turn

    def reported(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    @property
    def shown(self):
        return self.bodies[-1]["messages"][1]["content"]


@contextmanager
def asked(*replies, **options):
    backend = Rig(replies)
    with ChatServer(backend.respond) as server:
        backend.url = server.url
        backend.start(server.url, **options)
        yield backend


def test_the_request_has_openrals_own_prompt_and_tools_and_our_situation():
    with asked(pick()) as backend:
        assert backend.step().skill == Skill("pick", "o000001")
    from openral_reasoner.tool_use import DEFAULT_SYSTEM_PROMPT, _tool_palette_to_openai_tools

    from sbench_ros.agent.baselines.openral.openral_types import palette

    [body] = backend.bodies
    assert body["messages"][0]["content"].startswith(DEFAULT_SYSTEM_PROMPT)
    assert body["tools"] == _tool_palette_to_openai_tools(palette(()))
    assert "memory_write" not in offered(body)
    assert "current room: study" in backend.shown
    assert '▶ t1: The user said: "Put this away." The user pointed at o000002' in backend.shown
    for number in (1, 2):
        assert f"o00000{number} [red mug; on the desk r000001]@(+1.00,+{number}.00" in backend.shown
    first = backend.reported(ModelCall)[0]
    assert (first.role, first.prompt_tokens) == ("planner", len(text_of(body)) // 3)


def test_it_is_told_the_house_rules_and_how_the_request_stands():
    with asked(pick(), call("wait"), call("wait")) as backend:
        skill = backend.session.tick("request").skill
        backend.session.perceive([replace(NOW, room="hall")], [])
        backend.session.end_skill(skill, "", canceled=True)
        backend.step()
        second = backend.shown
        backend.session.hear(Prompt(1, is_request=True, text="Stop!", budget=9))
        backend.step()
    assert all(render("core/prompts/house_rules.j2") in text_of(body) for body in backend.bodies)
    assert "skills left: 8\nthe request was made in: study\n" in second
    assert "pick(o000001) was canceled" in second
    assert "interrupted by this one" not in second
    assert "interrupted by this one" in backend.shown


def test_a_request_is_done_when_the_judge_has_passed_every_subtask():
    with asked(
        decompose("take the mug", "take the cup"), pick(), pick(), pick("o000002")
    ) as backend:
        assert backend.step().tick.tool == "DecomposeMission"
        for backend.progress in (0.1, 0.9, 0.6):
            assert backend.step().skill
        assert backend.step().answer.outcome == "done"
    verdicts = [(v.task, v.tier, v.complete) for v in backend.reported(TaskVerdict)]
    assert verdicts == [("t1", "retry", False), ("t1", "accept", True), ("t2", "ask", True)]
    assert "✓ t1: take the mug attempts=2" in backend.shown


def test_a_task_is_abandoned_after_three_attempts_and_one_offer_and_driving_is_no_attempt():
    drives = [lambda body, r=room: skill(body, "navigate", target=r) for room in "abcd"]
    with asked(*drives, *(pick(f"o{n}") for n in range(4))) as backend:
        assert all(backend.step().skill for _ in range(4))
        assert all(backend.step("out of reach").skill for _ in range(4))
        assert backend.step().answer.outcome == "abort"
    assert "pick(o2) was refused: out of reach — reflect: t1 has used its attempts" in backend.shown


def test_only_an_unstarted_queue_is_replaced_and_a_task_is_divided_twice_at_most():
    targets = ["", "t1", "t1.1", "t1.1.1"]
    replies = [decompose("take the mug", target_task_id=target) for target in targets]
    with asked(pick(), *replies, call("wait")) as backend:
        for _ in range(6):
            backend.step()
    results = [text_of(body).rpartition("last call: ")[2] for body in backend.bodies[2:]]
    expected = ["set target_task_id to t1.", "is t1.1.", "is t1.1.1.", "cannot be divided further."]
    assert all(map(str.endswith, map(str.strip, results), expected))


def test_a_model_must_be_named():
    with pytest.raises(InputError, match="needs --model"):
        OpenRALAgent(agent_at("", name="")._endpoints, 0)


def test_handing_off_is_giving_up():
    with asked(call("emit_prompt", target_topic="/openral/prompt", text="Where\nto\0")) as backend:
        assert backend.step().answer.outcome == "abort"
    assert backend.reported(Speech) == [Speech("Where to?")]


def test_a_result_is_shown_once():
    results = {
        "In view: r000001 [brown desk; receptacle]": call("locate_in_view", query="cup, Desk"),
        "Not in view.": call("locate_in_view", query="blue mug"),
        "Two mugs.": call("query_scene", question="What is there?"),
        "progress=0.00": call("query_task_progress"),
        "lifecycle_transition has no effect": call("lifecycle_transition", node="/a", transition="activate"),
        "recall_object has no effect": call("recall_object", query="mug"),
    }  # fmt: skip
    with asked(*results.values(), call("wait")) as backend:
        turns = [backend.step() for _ in range(len(results) + 1)]
    assert turns[-1].skill == Skill("wait")
    for result, body in zip(results, backend.bodies[1:], strict=True):
        assert f"## PROMPTS\nResult of your last call: {result}" in text_of(body)
        assert text_of(body).count("Result of your last call") == 1


def test_looking_for_ever_is_not_mistaken_for_giving_up():
    with asked(*[call("locate_in_view", query="mug")] * 10) as backend:
        answers = [backend.step().answer for _ in range(10)]
    assert [answer and answer.outcome for answer in answers] == [None] * 9 + ["protocol"]
    assert "locate_in_view" not in offered(backend.bodies[-1])


def test_openral_caps_the_fourth_identical_call():
    with asked(*[call("query_scene", question="Well?")] * 4) as backend:
        ticks = [backend.step().tick for _ in range(4)]
    assert [tick.outcome for tick in ticks] == ["called"] * 3 + ["invalid"]
    assert "'query_scene' was selected 3+ ticks in a row" in ticks[-1].reason


def test_bad_replies_are_reported_and_explained_and_never_raise():
    replies = [
        {"content": "Gladly!"},
        {"tool_calls": "wait"},
        {"tool_calls": [None]},
        {"tool_calls": [{"type": "function", "function": {"name": 7, "arguments": "{}"}}]},
        {"tool_calls": [{"type": "function", "function": {"name": "wait", "arguments": {"a": 1}}}]},
        {"tool_calls": [{"type": "function", "function": {"name": "wait", "arguments": '{"\ud800'}}]},
        call("fly"),
        call("wait", speed=3),
        decompose("take all things"),
        lambda body: skill(body, "pick"),
        lambda body: skill(body, "pick", target=["o1"]),
        lambda body: skill(body, "pick", target="\ud800"),
        lambda body: skill(body, "pick_and_place", target="o1"),
        call("execute_rskill", rskill_id="sbench/pick", goal_params_json="[]"),
    ]  # fmt: skip
    with asked(*(each for bad in replies for each in (bad, call("wait")))) as backend:
        for _ in replies:
            tick = backend.step().tick
            assert tick.outcome == "invalid"
            assert backend.reported(ModelCall)[-1].problem.encode() == tick.reason.encode()
            assert backend.step().skill
            assert f"About your last reply: {tick.reason}".strip() in backend.shown


@pytest.mark.parametrize(
    ("reply", "error"),
    [(DROP, ModelUnreachableError), (refusal(400, "exceeds the context length"), ModelError)],
)
def test_a_server_that_fails_raises_our_error_and_is_no_bad_plan(reply, error):
    with asked(reply) as backend, pytest.raises(ModelError) as raised:
        backend.step()
    assert raised.type is error


def test_the_same_situation_gives_the_same_request_and_comes_from_the_cache(tmp_path):
    with asked(pick(), pick("o000002"), cache=tmp_path) as backend:
        first = [backend.step(), backend.step()]
        backend.reports.clear()
        backend.start(backend.url, cache=tmp_path)
        assert [backend.step(), backend.step()] == first
    assert [report.cached for report in backend.reported(ModelCall)] == [True] * 4


def test_a_restored_mind_shows_the_same_mission():
    with asked(decompose("take the mug", "take the cup"), pick(), pick(), pick()) as backend:
        backend.step(), backend.step()
        snapshot = json.loads(json.dumps(backend.session.snapshot()))
        backend.step()
        backend.start(backend.url)
        backend.session.restore(snapshot)
        backend.step()
    assert backend.bodies[-1] == backend.bodies[-2]


@pytest.mark.parametrize(
    ("patience", "progress", "heartbeats", "reason"),
    [(None, 0.9, 1, "looks_finished"), (None, 0.1, 6, "stalled"), (10, 0.1, 3, "out_of_patience")],
)
def test_a_skill_is_watched(patience, progress, heartbeats, reason):
    arguments = {"goal_params_json": {"target": "o000001"}, "patience_s": patience}
    with asked(call("execute_rskill", rskill_id="sbench/pick", **arguments)) as backend:
        backend.session.tick("request")
        backend.progress = progress
        turns = [backend.session.tick("heartbeat", glimpse=NOW) for _ in range(heartbeats)]
    assert [turn.tick.reason for turn in turns if turn.cancel] == [reason]


def test_its_memory_tools_work_on_the_sectioned_arm():
    replies = [
        call("memory_write", op="add", section="preferences", content="Mugs go on the shelf"),
        call("memory_write", op="delete", section="preferences", target="Mugs go on the shelf"),
        call("memory_search", query="mugs"),
        call("recall_object", query="desk"),
        call("resolve_place", reference="the study"),
        call("wait"),
    ]
    with asked(*replies, arm="sectioned") as backend:
        assert [backend.step().tick.outcome for _ in replies] == ["called"] * 6
    shown = [body["messages"][1]["content"].split("## MISSION") for body in backend.bodies]
    assert shown[1][0].count("## MEMORY") == 1
    assert "st:current] Mugs go on the shelf" in shown[1][0]
    assert "Mugs go" not in shown[3][0]
    assert "Mugs go on the shelf" in shown[3][1]
    assert "last call: brown desk (r000001)" in shown[4][1]
    assert "You are in that room." in shown[5][1]


def test_a_skill_is_still_watched_after_a_restart():
    with asked(pick()) as backend:
        backend.progress = 0.9
        backend.session.tick("request")
        backend.session.restore(json.loads(json.dumps(backend.session.snapshot())))
        assert backend.session.tick("heartbeat", glimpse=NOW).tick.reason == "looks_finished"


def test_no_prompt_shows_the_clock():
    shown = []
    for step in (100, 250):
        with asked(pick()) as backend:
            backend.session.perceive([replace(NOW, step=step)], [])
            backend.step()
        shown.append(backend.shown)
    assert shown[0] == shown[1]
