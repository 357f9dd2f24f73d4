"""The action servers, driven by a scripted agent on a real graph."""

import os

import pytest
import rclpy
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor

from sbench_ros import msg
from sbench_ros.action import ExecuteRskill
from sbench_ros.config.loading import load_settings
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.process import _nodes
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.plan import Plan
from support.episodes import query, small, write
from support.navigation import shut_down

Result = ExecuteRskill.Result


class ScriptedAgent(GraphNode):
    """Stands where the reasoner does, and runs a coroutine for each request."""

    def __init__(self):
        super().__init__("reasoner")
        self.episode, self.running, self.cancels = None, None, False
        self.observations, self.progress = [], []
        self.advertise(names.ANSWER)
        self.advertise(names.TICK)
        self.subscribe(names.OBSERVATION, self.observations.append)
        self.subscribe(names.PROMPT, self.on_prompt)
        self.subscribe(names.HEARTBEAT, self.on_heartbeat)
        self.skills = ActionClient(
            self, ExecuteRskill, "/execute_rskill", callback_group=self.group
        )
        self.advertise_service(names.RESET_AGENT, self.reset)
        self.advertise_service(names.SAVE_MEMORY, self.save)
        self.advertise_end()

    async def reset(self, request, response):
        self.observations.clear()
        await self.discovered(self.skills.server_is_ready)
        await self.begin(request.epoch)

    async def save(self, request, response):
        pass

    async def on_prompt(self, prompt):
        await self.until(lambda: len(self.observations) >= prompt.observation)
        if prompt.is_request:
            await self.episode(self)
        self.publish(names.ANSWER, msg.Answer(epoch=self.epoch, outcome="done"))

    async def on_heartbeat(self, beat):
        if self.cancels:
            await (await self.running).cancel_goal_async()
        self.publish(names.TICK, msg.Tick(epoch=self.epoch, step=beat.step, trigger="heartbeat"))

    async def run(self, name, target="", destination="", epoch=None):
        skill = msg.Skill(name=name, target=target, destination=destination)
        self.progress = progress = []
        self.running = self.skills.send_goal_async(
            ExecuteRskill.Goal(epoch=epoch or self.epoch, skill=skill),
            lambda message: progress.append(message.feedback.progress),
        )
        goal = await self.running
        if not goal.accepted:
            return None
        reply = await goal.get_result_async()
        await self.until(lambda: len(self.observations) >= reply.result.observation)
        return reply


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    folder = tmp_path_factory.mktemp("executor")
    suite = write(folder / "suite", small(context=[], queries=[query(budget=6)]))
    (job,) = Plan(load_settings(None, {"episodes": [str(suite)], "arms": "blind"}), None).jobs
    domain = claim_domain(fall_back=True)
    parameters = ["perception:=detector", "wrist_camera:=false", "passing_views:=room"]
    with domain.claim, pytest.MonkeyPatch.context() as patch:
        for name, value in domain.environment("localhost").items():
            patch.setitem(os.environ, name, value)
        rclpy.init(args=["--ros-args", *(word for p in parameters for word in ("-p", p))])
        agent, executor = ScriptedAgent(), SingleThreadedExecutor()
        runner = rclpy.create_node("runner")
        nodes = [*_nodes("world"), *_nodes("harness"), agent, runner]
        for node in nodes:
            executor.add_node(node)
        client = runner.create_client(names.RUN_UNIT.type, names.RUN_UNIT.name)
        assert client.wait_for_service(20)

        def run(unit, name):
            (folder / name).mkdir()
            request = names.RUN_UNIT.type.Request(
                unit_json=unit.model_dump_json(),
                folder=str(folder / name),
                context_folder=str(folder / "context"),
            )
            future = client.call_async(request)
            executor.spin_until_future_complete(future, 60)
            assert not future.result().error

        def play(episode):
            agent.episode, agent.cancels = episode, False
            run(job.queries[0], f"query-{len(list(folder.iterdir()))}")

        run(job.context, "context")
        yield play
        shut_down(executor)


def test_navigation_yields_the_rooms_on_the_way_and_reports_progress(play):
    async def episode(agent):
        reply = await agent.run("navigate", "Study")
        assert (reply.status, reply.result.error_code) == (GoalStatus.STATUS_SUCCEEDED, Result.NONE)
        seen = [(o.room, o.passing, len(o.frames)) for o in agent.observations]
        assert seen == [("kitchen", False, 1), ("hall", True, 1), ("study", False, 1)]
        assert {item.kind for item in agent.observations[1].inventory} == {"side table", "pen"}
        assert agent.progress == sorted(agent.progress)
        assert 0 < agent.progress[-1] < 1

    play(episode)


def test_a_cancel_lands_on_the_heartbeat(play):
    async def episode(agent):
        agent.cancels = True
        reply = await agent.run("navigate", "study")
        assert (reply.status, reply.result.error_code) == (
            GoalStatus.STATUS_CANCELED,
            Result.CANCELED,
        )
        assert (agent.observations[-1].step, agent.observations[-1].room) == (76, "hall")

    play(episode)


def test_a_cancelled_pick_and_place_stops_with_the_object_in_hand(play):
    async def episode(agent):
        agent.cancels = True
        reply = await agent.run("pick_and_place", "tomato", "countertop")
        assert reply.result.error_code == Result.CANCELED
        assert (agent.observations[-1].step, agent.observations[-1].holding) == (76, True)

    play(episode)


def test_a_skill_that_fails_looks_like_one_that_works(play):
    async def episode(agent):
        endings = []
        await agent.run("pick", "tomato")
        for receptacle in ("fridge", "countertop"):
            before = agent.observations[-1].step
            reply = await agent.run("place", receptacle)
            now = agent.observations[-1]
            endings.append(
                (reply.status, reply.result.error_code, reply.result.error_msg, now.step - before)
            )
            assert now.holding == (receptacle == "fridge")
        assert endings[0] == endings[1]

    play(episode)


def test_refused_skills_count_and_goals_past_the_budget_or_of_an_old_epoch_are_rejected(play):
    async def episode(agent):
        assert await agent.run("wait", epoch=agent.epoch - 1) is None
        for _ in range(6):
            assert (await agent.run("pick", "pen")).result.error_code == Result.REFUSED
        assert await agent.run("wait") is None

    play(episode)
