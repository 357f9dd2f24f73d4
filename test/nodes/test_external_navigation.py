"""An outside server drives the base through /cmd_vel, in real time."""

import json
import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped

from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.nodes.common.convert import pose_from_msg
from sbench_ros.nodes.world import external_navigator, navigation_task
from sbench_ros.skills.navigation.path_planner import PathPlanner
from sbench_ros.world.houses.occupancy import occupancy_of
from support.episodes import query, small
from support.navigation import apart, open_graph, serving

ROOMS = {"kitchen": ["countertop"], "hall": ["side table"], "study": ["desk"]}
EPISODE = small(house={"seed": 5, "rooms": ROOMS}, context=[{"go": "kitchen"}], queries=[query()])


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("external")
    with open_graph(folder, EPISODE, navigation="external", clock="realtime") as graph:
        yield graph


def test_lockstep_is_refused():
    with pytest.raises(InputError, match="--navigation: external needs --clock realtime"):
        load_settings(None, {"navigation": "external"})


def test_the_server_drives_each_leg_and_the_robot_looks_on_the_way(graph):
    _, hall, study = (room.pose for room in graph.layout.rooms)
    with serving(TwistStamped) as server:
        folder = graph.play(lambda agent: agent.run("navigate", "study"))
    seen, odometry = graph.agent.observations, graph.agent.odometry
    assert [(o.room, o.passing) for o in seen][1:] == [("hall", True), ("study", False)]
    for poses in (server.goals, [pose_from_msg(o.pose) for o in seen[1:]]):
        assert [apart(*pair) for pair in zip(poses, (hall, study), strict=True)] == [0, 0]
    speeds = [math.hypot(m.twist.twist.linear.x, m.twist.twist.linear.y) for m in odometry]
    # The server asks for more. A busy machine skews single samples.
    assert 0.2 < np.median([speed for speed in speeds if speed]) < 0.71
    assert json.loads((folder / "verdict.json").read_text())["breaches"] == []


def test_the_base_stops_when_commands_do_and_at_a_wall(graph):
    marks = []

    async def steer(server):
        start = server.pose
        while server.pose == start:
            server.command(0.0, 0.2)
            await server.steps()
        for _ in range(2):
            await server.steps(14)
            marks.append(server.pose)
        server.command(math.nan, math.inf)
        for _ in range(30):
            await server.steps()
            server.command(-1e308)

    async def episode(agent):
        result = await agent.run("navigate", "hall")
        assert result.error_code == result.FAULT  # It moved, but the hall could be reached.
        assert agent.pose.y == pytest.approx(graph.layout.rooms[0].bounds.y_min + 0.3, abs=0.02)

    with serving(Twist) as server:
        server.steer = steer
        graph.play(episode)
    assert marks[0] == marks[1]
    assert 0 < graph.layout.rooms[0].pose.x - marks[0].x < 0.5


def test_a_cancel_stops_the_base_and_commands_outside_a_goal_are_ignored(graph, monkeypatch):
    monkeypatch.setattr(external_navigator, "STALLED_S", math.inf)

    async def episode(agent):
        start, running = agent.observations[-1], agent.executor.create_task(run, agent)
        await agent.until(lambda: agent.odometry and agent.pose.x > start.pose.position.x + 0.2)
        await agent.cancel()
        await running
        for _ in range(5):
            server.command(0.5)
            await agent.until(lambda count=len(agent.odometry): len(agent.odometry) > count)  # noqa: B008
        assert apart(agent.pose, pose_from_msg(agent.observations[-1].pose)) < 1e-9

    async def run(agent):
        result = await agent.run("navigate", "hall")
        assert (result.error_code, agent.observations[-1].room) == (result.CANCELED, "kitchen")

    with serving(Twist) as server:
        graph.play(episode)


async def at_once(server):
    pass


async def never(server):
    await server.steps(10**6)


async def rocking(server):
    """Turns to and fro for ever, as a server's recoveries do."""
    start, turn = server.pose.yaw, 1.2
    while True:
        aside = math.remainder(server.pose.yaw - start, math.tau)
        turn = -math.copysign(turn, aside) if abs(aside) > 0.3 else turn
        server.command(0.0, 0.0, turn)
        await server.steps()


@pytest.mark.parametrize(
    ("conduct", "limit", "said"),
    [
        ({"steer": at_once}, None, "from a goal that can be reached"),
        ({"steer": at_once, "ending": "succeed"}, None, "reported success"),
        ({"steer": never}, "TO_MOVE_S", "did not move the base by /cmd_vel"),
        ({"steer": never}, "TO_ARRIVE_S", "did not arrive"),
    ],
)
def test_a_server_that_leaves_the_base_standing_is_a_fault(
    graph, monkeypatch, conduct, limit, said
):
    if limit:
        monkeypatch.setattr(external_navigator, limit, 0.2)

    async def episode(agent):
        result = await agent.run("navigate", "study")  # The first leg is only for a look.
        assert (result.error_code, said in result.error_msg) == (result.FAULT, True)

    with serving(Twist) as server:
        vars(server).update(conduct)
        graph.play(episode)
    assert len(server.goals) == 1


@pytest.mark.parametrize("conduct", [{"steer": never}, {"accepts": False}])
def test_it_is_a_fault_too_if_the_agent_loses_patience_first(graph, monkeypatch, conduct):
    monkeypatch.setattr(external_navigator, "STALLED_S", 0.5)

    async def episode(agent):
        running = agent.executor.create_task(agent.run, "navigate", "hall")
        await agent.until(lambda: agent.odometry and agent.local_node("navigator").goal)
        await agent.until(lambda count=len(agent.odometry): len(agent.odometry) > count + 20)  # noqa: B008
        await agent.cancel()
        result = await running
        assert result.error_code == result.FAULT
        assert result.error_msg.endswith("when the agent gave up")

    with serving(Twist) as server:
        vars(server).update(conduct)
        graph.play(episode)


def test_a_server_that_only_rocks_the_base_makes_no_progress(graph, monkeypatch):
    monkeypatch.setattr(external_navigator, "TO_MOVE_S", 2.5)
    monkeypatch.setattr(external_navigator, "TO_ARRIVE_S", 30.0)

    async def episode(agent):
        result = await agent.run("navigate", "hall")
        assert (result.error_code, "to any new pose" in result.error_msg) == (result.FAULT, True)

    with serving(Twist) as server:
        server.steer = rocking
        graph.play(episode)


def test_a_goal_that_cannot_be_reached_is_refused_without_asking_the_server(graph, monkeypatch):
    x = graph.layout.rooms[2].bounds.x_min
    barrier = np.array([(x - 0.1, -9), (x + 0.1, -9), (x + 0.1, 9), (x - 0.1, 9)])
    barred = PathPlanner(graph.layout, occupancy_of(graph.layout).beside([barrier]))
    monkeypatch.setattr(navigation_task, "path_planner_for", lambda *_: barred)

    async def episode(agent):
        result = await agent.run("navigate", "study")
        assert (result.error_code, result.error_msg[:16]) == (result.REFUSED, "Approach blocked")

    with serving(Twist) as server:
        graph.play(episode)
    assert server.goals == []


def test_a_server_that_never_appears_is_a_fault_that_names_it(graph, monkeypatch):
    monkeypatch.setattr(external_navigator, "TO_APPEAR_S", 0.2)

    async def episode(agent):
        result = await agent.run("navigate", "hall")
        assert result.error_code == result.FAULT
        assert "a server of /navigate_to_pose" in result.error_msg
        # DDS may still list one that has gone, which then does not accept the goal.
        assert result.error_msg.endswith(("not appear in 0.2 s", "not accept a goal in 0.2 s"))

    graph.play(episode)
