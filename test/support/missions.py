"""One short mission for the ledger planner, and a model that plays it from a script."""

import json
from collections import defaultdict

from rclpy.serialization import deserialize_message

from sbench_ros.nodes.common.interfaces import RECORDED
from sbench_ros.storage.bag import read_bag
from support.chat_server import call, text_of
from support.episodes import query, small

EPISODE = small(
    objects={"pen": {"at": "side table"}},
    context=[{"say": "Food goes in the fridge."}],
    queries=[query(expect={"placed": {"tomato": "fridge"}}, budget=6)],
)
TASKS = [
    {"object_ref": "fridge", "text": "The fridge is open."},
    {"object_ref": "tomato", "text": "The tomato is in the fridge."},
]
PLAN = call("DecomposeMission", subtasks=TASKS)
OPEN = call("ExecuteRskill", skill="open", target="fridge", finishes_task=True)
STOW = call(
    "ExecuteRskill",
    skill="pick_and_place",
    target="tomato",
    destination="fridge",
    finishes_task=True,
)
DONE = call("Done")

_TYPES = {topic.name: topic.type for topic in RECORDED}


class Script:
    """A `Respond`. A function among the steps runs in the planner's next call, and may replace it.

    `on_write` is such a function for the writer's next call.
    """

    def __init__(self):
        self.play()

    def play(self, *steps):
        self.steps, self.asked, self.on_write = list(steps), [], None
        self._notes, self.has_written = 0, False

    def __call__(self, body):
        tools = {tool["function"]["name"] for tool in body["tools"]}
        if "ReportProgress" in tools:
            # Memory is written as a skill ends, and before it is judged.
            return call("ReportProgress", progress=float(self.has_written))
        if "Abort" not in tools:
            interrupt, self.on_write = self.on_write, None
            if interrupt:
                return interrupt()
            self._notes, self.has_written = self._notes + 1, True
            return call("MemoryWrite", notes=[f"note {self._notes}"])
        self.has_written = False
        self.asked.append(text_of(body))
        while callable(step := self.steps.pop(0)):
            if reply := step():
                return reply
        return step


def messages_of(bag):
    messages = defaultdict(list)
    for topic, _, _, data in read_bag(bag):
        messages[topic].append(deserialize_message(data, _TYPES[topic]))
    return messages


def snapshot_of(out):
    return next(out.glob(".state/*/reasoner.json"), None)


def goal_of(out):
    """The skill that the reasoner is waiting for, in real time."""
    return json.loads(snapshot_of(out).read_text())["state"]["course"]["goal"]
