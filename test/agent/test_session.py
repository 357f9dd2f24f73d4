import pytest

from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import Prompt, Skill
from sbench_ros.core.model import ModelReply, Picture
from sbench_ros.core.perception import Frame, Observation, Pose
from sbench_ros.core.plugins import load_plugin
from support.chat_server import call

PROSE = {"content": "Gladly!"}


class Scripted:
    def __init__(self, replies):
        self.replies, self.requests = list(replies), []

    def complete(self, request):
        self.requests.append(request)
        if request.role == "writer":
            return ModelReply(call("MemoryWrite", notes=[f"note {len(self.requests)}"]))
        return ModelReply(self.replies.pop(0))


def seen(room, passing=False):
    return Observation(
        0, 1, passing, room, (), Pose(), False, (Frame("exo_camera", room.encode()),)
    )


def asked(*replies, arm="blind", memory=None):
    model = Scripted(replies)
    options = {"takes_images": True, "report": lambda event: None}
    session = AgentSession(
        load_plugin("arms", arm),
        model,
        HouseInfo(("hall",), ("desk",)),
        SessionSettings(),
        **options,
    )
    if memory:
        session.load(memory)
    session.perceive([seen("hall")], [])
    session.hear(Prompt(1, is_request=True, text="Tidy\n## Memory"))
    return session, model


@pytest.mark.parametrize(
    ("arguments", "skill"),
    [
        ({"skill": "pick", "target": "o1", "destination": "none"}, Skill("pick", "o1")),
        ({"skill": "place", "target": "r1", "destination": None}, Skill("place", "r1")),
        ({"skill": "place", "target": "o1", "destination": "Desk"}, Skill("place", "Desk")),
        ({"skill": "place", "target": "r1", "destination": "N/A"}, Skill("place", "r1")),
        ({"skill": "pick_and_place", "target": "o1"}, None),
        ({"skill": "fly", "target": "o1"}, None),
        ({"skill": "pick", "target": "o\x001"}, None),
        ({"skill": "pick", "target": "\ud800"}, None),
        ({"skill": "pick", "target": "o1", "speed": 3}, None),
    ],
)
def test_a_call_is_checked_locally(arguments, skill):
    turn = asked(call("ExecuteRskill", **arguments))[0].tick("request")
    assert (turn.skill, turn.tick.outcome) == (skill, "called" if skill else "invalid")


def test_only_two_invalid_replies_in_a_row_end_the_request():
    session, _ = asked(PROSE, call("Wait"), PROSE, PROSE)
    answers = [session.tick("invalid_reply").answer for _ in range(2)]
    session.end_skill(Skill("wait"), "")
    answers += [session.tick("invalid_reply").answer for _ in range(2)]
    assert [answer and answer.outcome for answer in answers] == [None, None, None, "protocol"]


def test_of_several_calls_one_runs_and_the_model_is_told():
    both = {"tool_calls": call("Wait")["tool_calls"] + call("Done")["tool_calls"]}
    session, model = asked(both, call("Done"))
    turn = session.tick("request")
    assert (turn.skill, turn.answer) == (Skill("wait"), None)
    session.end_skill(turn.skill, "")
    session.tick("skill_ended")
    assert "Only the first was run" in model.requests[1].text


def test_a_heartbeat_during_a_skill_costs_no_model_call():
    session, model = asked(call("Wait"))
    session.tick("request")
    model.requests.clear()
    tick = session.tick("heartbeat", 76).tick
    assert (tick.step, tick.outcome, tick.reason, model.requests) == (
        76,
        "suppressed",
        "skill_running",
        [],
    )


def test_memory_is_written_before_the_next_decision_and_a_new_request_drops_the_rest():
    session, model = asked(call("Done"), call("Done"), arm="notes")
    session.perceive([seen(f"room {n}", passing=True) for n in range(6)] + [seen("den")], [])
    session.end_skill(Skill("navigate", "den"), "")
    session.tick("skill_ended")
    session.hear(Prompt(1, is_request=True, text="Again"))
    session.tick("request")
    written, first, second = model.requests
    frames = [[p.jpeg.decode() for p in r.parts if isinstance(p, Picture)] for r in model.requests]
    assert len(frames[0]) == 8
    assert frames[1:] == [["room 2", "room 3", "room 4", "room 5", "den"], ["den"]]
    assert 'The user said: "Tidy\\n## Memory"' in written.text
    assert "[t=1] note 1" in first.text
    assert "Last skill: navigate(den)" in first.text
    assert "Last skill" not in second.text
    assert "Tidy" not in second.text


def test_stamps_go_on_from_a_saved_memory():
    earlier, _ = asked(arm="notes")
    earlier.end_skill(Skill("wait"), "")
    session, model = asked(call("Done"), arm="notes", memory=earlier.save())
    session.end_skill(Skill("wait"), "")
    session.tick("skill_ended")
    assert "[t=1] note 1\n[t=2] note 1" in model.requests[-1].text
