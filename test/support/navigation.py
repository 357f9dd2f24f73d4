"""A graph in this process, with a scripted agent, a visitor and a small navigation server."""

import cmath
import math
import os
import threading
from contextlib import contextmanager

import pytest
import rclpy
import yaml
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header

from sbench_ros import msg
from sbench_ros.config.loading import load_settings
from sbench_ros.core.perception import Pose
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import pose_from_msg, pose_to_msg
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.process import _nodes
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.plan import Plan
from support.episodes import write

NavigateToPose = names.NAVIGATE_TO_POSE.type


class Agent(GraphNode):
    """Runs a coroutine for each request. It also listens and calls as any outside node may."""

    def __init__(self):
        super().__init__("reasoner")
        self.episode = self.at_heartbeat = self.in_context = self.running = self.map = None
        self.observations, self.odometry, self.feedback = [], [], []
        self.advertise(names.ANSWER)
        self.advertise(names.TICK)
        self.subscribe(names.OBSERVATION, self.observations.append)
        self.subscribe(names.ODOM, self.odometry.append)
        self.subscribe(names.MAP, lambda grid: setattr(self, "map", grid))
        self.subscribe(names.PROMPT, self.on_prompt)
        self.subscribe(names.HEARTBEAT, self.on_heartbeat)
        self.skills = self.action(names.EXECUTE_RSKILL)
        self.navigator = None
        self.advertise_service(names.RESET_AGENT, self.reset)
        self.advertise_service(names.SAVE_MEMORY, self.save)
        self.advertise_end()

    def action(self, action):
        return ActionClient(self, action.type, action.name, callback_group=self.group)

    @property
    def pose(self):
        return pose_from_msg(self.odometry[-1].pose.pose)

    async def reset(self, request, response):
        self.observations.clear()
        self.odometry.clear()
        await self.discovered(self.skills.server_is_ready)
        await self.begin(request.epoch)

    async def save(self, request, response):
        pass

    async def on_prompt(self, prompt):
        await self.until(lambda: len(self.observations) >= prompt.observation)
        if episode := self.episode if prompt.is_request else self.in_context:
            await episode(self)
        self.publish(names.ANSWER, msg.Answer(epoch=self.epoch, outcome="done"))

    async def on_heartbeat(self, beat):
        if self.at_heartbeat:
            await self.at_heartbeat(self)
        self.publish(names.TICK, msg.Tick(epoch=self.epoch, step=beat.step, trigger="heartbeat"))

    async def run(self, name, target="", destination=""):
        skill = msg.Skill(name=name, target=target, destination=destination)
        goal = names.EXECUTE_RSKILL.type.Goal(epoch=self.epoch, skill=skill)
        self.running = self.skills.send_goal_async(goal)
        result = (await (await self.running).get_result_async()).result
        await self.until(lambda: len(self.observations) >= result.observation)
        return result

    async def cancel(self):
        await (await self.running).cancel_goal_async()

    async def send_to(self, pose, frame="map"):
        """Returns the goal's handle."""
        self.navigator = self.navigator or self.action(names.NAVIGATE_TO_POSE)
        await self.discovered(self.navigator.server_is_ready)
        self.feedback = feedback = []
        stamped = PoseStamped(header=Header(frame_id=frame), pose=pose_to_msg(pose))
        return await self.navigator.send_goal_async(
            NavigateToPose.Goal(pose=stamped), lambda message: feedback.append(message.feedback)
        )

    async def drive_to(self, pose):
        return await (await self.send_to(pose)).get_result_async()


class Server(Node):
    """Heads straight for each goal by /odom, until it is within 20 cm. `steer` overrides that.

    After `steer`, it aborts the goal, or does as `ending` says.
    """

    def __init__(self, kind, context):
        super().__init__("pilot", context=context)
        self.goals, self.steer, self.pose, self._next = [], None, None, Future()
        self.ending, self.accepts = "abort", True
        self.kind, self.wheel = kind, self.create_publisher(kind, "/cmd_vel", 1)
        self.create_subscription(Odometry, "/odom", self.on_odometry, 10)
        self.server = ActionServer(
            self,
            NavigateToPose,
            "/navigate_to_pose",
            self.navigate,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if self.accepts else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def on_odometry(self, message):
        self.pose, due, self._next = pose_from_msg(message.pose.pose), self._next, Future()
        due.set_result(None)

    async def steps(self, count=1):
        for _ in range(count):
            await self._next

    def command(self, x, y=0.0, turn=0.0):
        twist = Twist()
        twist.linear.x, twist.linear.y, twist.angular.z = x, y, turn
        self.wheel.publish(twist if self.kind is Twist else TwistStamped(twist=twist))

    async def navigate(self, goal):
        self.goals.append(target := pose_from_msg(goal.request.pose.pose))
        await self.steps()
        if self.steer:
            await self.steer(self)
            getattr(goal, self.ending)()
            return NavigateToPose.Result()
        while not goal.is_cancel_requested and apart(self.pose, target) > 0.2:
            way = complex(target.x - self.pose.x, target.y - self.pose.y)
            way *= 3 * cmath.exp(-1j * self.pose.yaw)
            self.command(way.real, way.imag, math.remainder(target.yaw - self.pose.yaw, math.tau))
            await self.steps()
        (goal.canceled if goal.is_cancel_requested else goal.succeed)()
        return NavigateToPose.Result()


def apart(one: Pose, other: Pose):
    return math.dist((one.x, one.y), (other.x, other.y))


class Graph:
    def __init__(self, folder, job):
        self.folder, self.job, self.layout = folder, job, job.context.scene_spec.layout
        self.agent, self.executor = Agent(), SingleThreadedExecutor()
        runner = rclpy.create_node("runner")
        for node in [*_nodes("world"), *_nodes("harness"), self.agent, runner]:
            self.executor.add_node(node)
        self._client = runner.create_client(names.RUN_UNIT.type, names.RUN_UNIT.name)
        assert self._client.wait_for_service(20)

    def run(self, unit, name):
        (self.folder / name).mkdir()
        request = names.RUN_UNIT.type.Request(
            unit_json=unit.model_dump_json(),
            folder=str(self.folder / name),
            context_folder=str(self.folder / "context"),
        )
        future = self._client.call_async(request)
        self.executor.spin_until_future_complete(future, 120)
        assert not future.result().error
        return self.folder / name

    def play(self, episode, at_heartbeat=None):
        """Returns the query's folder."""
        self.agent.episode, self.agent.at_heartbeat = episode, at_heartbeat
        return self.run(self.job.queries[0], f"query-{len(list(self.folder.iterdir()))}")


@contextmanager
def serving(kind):
    """In a context of its own, which to DDS is another process."""
    context, is_over = rclpy.Context(), threading.Event()
    rclpy.init(args=[], context=context)
    server, executor = Server(kind, context), SingleThreadedExecutor(context=context)
    executor.add_node(server)

    def spin():
        while not is_over.is_set():
            executor.spin_once(0.05)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield server
    finally:
        is_over.set()
        thread.join()
        server.server.destroy()
        server.destroy_node()
        context.shutdown()


@contextmanager
def open_graph(folder, episode, **settings):
    """With the context played."""
    suite = write(folder / "suite", episode)
    plan = Plan(load_settings(None, {"episodes": [str(suite)], "arms": "blind"} | settings), None)
    parameters = folder / "parameters.yaml"
    values = plan.graph.processes(privileged=False)[0].parameters
    parameters.write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}, width=10_000))
    domain = claim_domain(fall_back=True)
    with domain.claim, pytest.MonkeyPatch.context() as patch:
        for name, value in domain.environment("localhost").items():
            patch.setitem(os.environ, name, value)
        rclpy.init(args=["--ros-args", "--params-file", str(parameters)])
        graph = Graph(folder, plan.jobs[0])
        try:
            graph.run(graph.job.context, "context")
            yield graph
        finally:
            shut_down(graph.executor)


def shut_down(executor):
    for node in executor.get_nodes():
        # Actions outlive their node, and the next graph on this domain would find them.
        for action in [each for each in node.waitables if isinstance(each, ActionClient)]:
            action.destroy()
        node.destroy_node()
        for action in [each for each in node.waitables if isinstance(each, ActionServer)]:
            action.destroy()
    rclpy.shutdown()
