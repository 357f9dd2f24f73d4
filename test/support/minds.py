"""A mind with a scripted model, driven as the reasoner node would drive it."""

import json

from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.model import ModelReply
from sbench_ros.core.perception import Frame, Item, LogEntry, Observation, Pose
from sbench_ros.core.plugins import load_plugin
from support.chat_server import call

ROOMS = ("hall", "den", "attic")
MUG = Item("o00000a", "mug", "red", False)
DESK = Item("r00000b", "desk", "gray", True)


def view(*items, room="hall", passing=False):
    frames = (Frame("exo_camera", b"\xff\xd8" + room.encode()),)
    return Observation(0, 1, passing, room, items or (MUG, DESK), Pose(), False, frames)


def skill(name="pick", target="o00000a", **more):
    return call("ExecuteRskill", skill=name, target=target, **more)


class Driver:
    """`replies` has what each role will say next. The writer has nothing to add by default."""

    def __init__(self, planner, *, arm="blind", reward=None, first=None, **settings):
        self.replies = {"planner": [], "judge": [], "writer": []}
        self.requests, self.reports = [], []
        self._build = lambda: AgentSession(
            load_plugin("arms", arm),
            self,
            HouseInfo(ROOMS, ("desk",)),
            SessionSettings(planner=planner, **settings),
            takes_images=True,
            report=self.reports.append,
            reward=reward,
        )
        self.session = self._build()
        self.session.perceive([first or view()], [])
        self.session.hear(Prompt(1, is_request=True, text="Tidy everything"))

    def complete(self, request):
        self.requests.append(request)
        return ModelReply(self.replies[request.role].pop(0))

    def tick(self, *reply, **options):
        self.replies["planner"] += reply
        return self.session.tick("request", **options)

    def end(self, *judged, refusal="", canceled=False, seen=None, log=()):
        """End the running skill. Numbers are the judge's estimates, and booleans its answers."""
        self.judge(*judged)
        self.session.perceive([seen or view()], [LogEntry(1, tuple(log), ())])
        self.session.end_skill(self.session.running, refusal, canceled=canceled)
        assert not self.replies["judge"]

    def judge(self, *judged):
        self.replies["judge"] += [
            call("Confirm", finished=j)
            if isinstance(j, bool)
            else call("ReportProgress", progress=j)
            for j in judged
        ]

    def next_prompt(self):
        """The request that the next tick would make. Its reply is discarded."""
        self.tick(call("Done"), is_preempted=lambda: True)
        return self.requests[-1]

    def offered(self):
        return {tool.name for tool in self.next_prompt().tools}

    def restart(self):
        stored = json.dumps(self.session.snapshot())
        self.session = self._build()
        self.session.restore(json.loads(stored))
