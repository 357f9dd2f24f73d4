"""A whole agent in plain rclpy, for `sbench run --agent external`.

It remembers the room in which it last saw each object, and fetches the one that is named.
With the arm `blind` it saves nothing.
"""

import json
import re
from contextlib import suppress

import rclpy
from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future

from sbench_ros.action import ExecuteRskill
from sbench_ros.msg import Answer, MemoryFile, Observation, Prompt, Skill
from sbench_ros.srv import ResetAgent, SaveMemory

DEPTH = 1000  # Reliable and deep, so that no message is lost while the node thinks.


class Stopped(Exception):
    """The executor takes no more goals: the budget is spent, or the user has interrupted."""


class Fetcher(Node):
    def __init__(self):
        super().__init__("fetcher")
        self.epoch, self.arm, self.memory, self.now = 0, "", {}, None
        self.house_rules = ""
        self.arrival = Future()
        # Reentrant, so that observations and results come in while a prompt is being answered.
        group = {"callback_group": ReentrantCallbackGroup()}
        self.answers = self.create_publisher(Answer, "/agent/answer", DEPTH)
        self.skills = ActionClient(self, ExecuteRskill, "/execute_rskill", **group)
        self.create_subscription(Observation, "/observation", self.see, DEPTH, **group)
        self.create_subscription(Prompt, "/prompt", self.hear, DEPTH, **group)
        self.create_service(SaveMemory, "/agent/save_memory", self.save)
        self.create_service(ResetAgent, "/agent/reset", self.reset)

    def reset(self, request, response):
        """Forget everything but what is handed back."""
        self.epoch, self.arm, self.now = request.epoch, request.arm, None
        self.memory = json.loads(bytes(request.memory[0].data)) if request.memory else {}
        self.arrival = Future()
        if request.house_rules != self.house_rules:
            # The run is scored by these. A node with a model puts them in its system prompt.
            self.house_rules = request.house_rules
            self.get_logger().info(self.house_rules)
        if not self.skills.wait_for_server(timeout_sec=30):
            response.error = "/execute_rskill is not there"
        return response

    def save(self, request, response):
        if self.arm != "blind":
            data = json.dumps(self.memory, indent=1).encode()
            response.memory = [MemoryFile(name="rooms.json", data=data)]
        return response

    def see(self, observation):
        if observation.epoch != self.epoch:
            return
        for item in observation.inventory:
            if not item.is_receptacle:
                self.memory[item.id] = {"kind": item.kind, "room": observation.room}
        self.now = observation
        arrival, self.arrival = self.arrival, Future()
        arrival.set_result(None)

    async def hear(self, prompt):
        await self.catch_up(prompt.observation)
        try:
            outcome = await self.fetch(prompt.text) if prompt.is_request else Answer.REMEMBERED
        except Stopped:
            outcome = Answer.STOPPED
        self.answers.publish(Answer(epoch=prompt.epoch, outcome=outcome))

    async def fetch(self, text):
        """Go straight to the thing, or give up without searching, as the house rules ask."""
        for name, known in self.memory.items():
            if re.search(rf"\b{re.escape(known['kind'])}\b", text.lower()):
                if known["room"] != self.now.room:
                    await self.run("navigate", known["room"])
                await self.run("pick", name)
                return Answer.DONE if self.now.holding else Answer.ABORT
        return Answer.ABORT

    async def run(self, name, target):
        skill = Skill(name=name, target=target)
        goal = await self.skills.send_goal_async(ExecuteRskill.Goal(epoch=self.epoch, skill=skill))
        if not goal.accepted:
            raise Stopped
        await self.catch_up((await goal.get_result_async()).result.observation)

    async def catch_up(self, index):
        """Topics keep no order between them, so wait for the observation that was named."""
        while self.now is None or self.now.index < index:
            await self.arrival


def spin(node):
    """Spin until a signal. `rclpy.spin` waits with no timeout, and can sleep through SIGTERM."""
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        while rclpy.ok():
            executor.spin_once(timeout_sec=0.5)


if __name__ == "__main__":
    rclpy.init()
    spin(Fetcher())
