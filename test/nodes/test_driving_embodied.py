"""The navigator with a physical robot, on a real graph."""

import pytest
from geometry_msgs.msg import TwistStamped

from sbench_ros.nodes.common.convert import pose_from_msg
from sbench_ros.skills.navigation import velocity_follower
from sbench_ros.skills.navigation.driving import ARRIVED, is_near
from support.episodes import query, small
from support.navigation import open_graph, serving

pytestmark = pytest.mark.soak

EPISODE = small(context=[{"go": "kitchen"}], queries=[query(budget=9)])


def carrying_through(graph):
    async def episode(agent):
        # The test's server goes straight, so it must start in line with the doors.
        for skill in [("pick", "tomato"), ("navigate", "kitchen"), ("navigate", "study")]:
            assert (await agent.run(*skill)).error_msg == ""
        for seen, room in zip(agent.observations[-2:], graph.layout.rooms[1:], strict=True):
            assert is_near(pose_from_msg(seen.pose), room.pose, ARRIVED)
            assert seen.holding

    return episode


@pytest.mark.parametrize(
    ("navigation", "clock"),
    [("teleport", "lockstep"), ("drive", "lockstep"), ("drive", "realtime")],
)
def test_an_object_is_carried_past_the_rooms_between(tmp_path, navigation, clock):
    with open_graph(
        tmp_path, EPISODE, executor="scripted", navigation=navigation, clock=clock
    ) as g:
        g.play(carrying_through(g))


def test_an_outside_server_carries_it_too(tmp_path):
    settings = {"executor": "scripted", "navigation": "external", "clock": "realtime"}
    with open_graph(tmp_path, EPISODE, **settings) as graph, serving(TwistStamped):
        graph.play(carrying_through(graph))


def test_a_base_that_is_physically_held_is_blocked_and_no_fault_of_the_server(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(velocity_follower, "TIGHTEST", -1.0)  # So a wall is as if unmapped.

    async def steer(server):
        for _ in range(80):
            server.command(-0.7)
            await server.steps()

    async def episode(agent):
        assert "Approach blocked" in (await agent.run("navigate", "hall")).error_msg

    settings = {"executor": "scripted", "navigation": "external", "clock": "realtime"}
    with open_graph(tmp_path, EPISODE, **settings) as graph, serving(TwistStamped) as server:
        server.steer = steer
        graph.play(episode)


def test_an_object_stays_in_the_hand_when_a_drive_is_canceled_at_speed(tmp_path):
    async def episode(agent):
        await agent.run("pick", "tomato")
        agent.at_heartbeat = lambda agent: agent.cancel()
        result = await agent.run("navigate", "study")
        assert (result.error_code, agent.observations[-1].holding) == (result.CANCELED, True)

    with open_graph(tmp_path, EPISODE, executor="scripted") as graph:
        graph.play(episode)
