"""The navigator with `drive`, on a real graph."""

import math
from collections import Counter
from dataclasses import astuple, replace

import numpy as np
import pytest
from action_msgs.msg import GoalStatus

from sbench_ros.core.perception import Pose
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import pose_from_msg
from sbench_ros.nodes.world import navigation_messages
from sbench_ros.nodes.world.clocks import LockstepClock
from sbench_ros.replay.video_shots import TOPICS, shots_of
from sbench_ros.skills.navigation.laser import scan
from sbench_ros.storage.bag import read_bag
from sbench_ros.storage.recording import read_recording
from support.episodes import query, small
from support.navigation import apart, open_graph
from support.runs import wait_for

EPISODE = small(context=[{"go": "hall"}, {"go": "kitchen"}], queries=[query(budget=9)])


def topics_of(folder):
    return [topic for topic, *_ in read_bag(folder / "bag")]


def ns_of(stamp):
    return stamp.sec * 10**9 + stamp.nanosec


def views_of(observations):
    return [(o.room, o.passing, o.inventory, [f.data for f in o.frames]) for o in observations]


@pytest.fixture(scope="module")
def teleported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teleport")
    with open_graph(folder, EPISODE, passing_views="furniture") as graph:
        context = list(graph.agent.observations)
        topics = topics_of(graph.play(lambda agent: agent.run("navigate", "study")))
        assert not {"/map", "/odom", "/action_chunk"} & set(topics)
        return context, list(graph.agent.observations)


@pytest.fixture(scope="module")
def graph(tmp_path_factory, teleported):
    folder = tmp_path_factory.mktemp("drive")
    with open_graph(folder, EPISODE, navigation="drive", passing_views="furniture") as graph:
        graph.context = list(graph.agent.observations)
        yield graph


def test_a_context_is_teleported(graph, teleported):
    assert graph.context == teleported[0]
    assert "/action_chunk" not in topics_of(graph.folder / "context")


def test_driving_gives_the_views_that_teleporting_does(graph, teleported):
    folder = graph.play(lambda agent: agent.run("navigate", "study"))
    seen = graph.agent.observations
    assert [o.passing for o in seen] == [False, True, False]
    assert views_of(seen) == views_of(teleported[1])
    assert {"/map", "/odom", "/action_chunk"} <= set(topics_of(folder))
    twists = [message.twist.twist.linear for message in graph.agent.odometry]
    # It faces the furniture, so the next room is to its right.
    assert min(twist.y for twist in twists) == pytest.approx(-0.7, abs=0.01)
    assert (twists[-1].x, twists[-1].y) == (0, 0)


def test_a_listener_gets_a_scan_with_each_odometry_and_changes_nothing(graph, monkeypatch):
    def run():
        folder = graph.play(lambda agent: agent.run("navigate", "hall"))
        return folder, (folder / "verdict.json").read_text(), Counter(topics_of(folder))

    with monkeypatch.context() as patch:
        patch.delattr(navigation_messages, "scan")  # Nobody listens, so none may be worked out.
        _, *unheard = run()
    scans, agent = [], graph.agent
    listener = agent.create_subscription(names.SCAN.type, names.SCAN.name, scans.append, 1000)
    wait_for(lambda: agent.local_node("bridge").has_outside_subscribers(names.SCAN))
    folder, *heard = run()
    agent.destroy_subscription(listener)
    assert heard == unheard
    recording = read_recording(folder / "bag", ("/clock", "/odom", "/tf"))
    clock = {ns_of(tick.clock) for tick in recording.of("/clock")}
    odometry = {ns_of(each.header.stamp): each.pose.pose for each in recording.of("/odom")}
    bases = {ns_of(tf.transforms[0].header.stamp): tf.transforms[0] for tf in recording.of("/tf")}
    assert len(scans) > 10
    assert [ns_of(each.header.stamp) for each in scans] == sorted(odometry)[: len(scans)]
    assert clock >= odometry.keys() == bases.keys()
    for each in scans[::3]:
        pose = pose_from_msg(odometry[ns_of(each.header.stamp)])
        base = bases[ns_of(each.header.stamp)].transform.translation
        assert (base.x, base.y) == pytest.approx((pose.x, pose.y))
        assert each.ranges == pytest.approx(scan(graph.layout, pose, {}, {}), abs=1e-4)
    shots = shots_of(read_recording(folder / "bag", TOPICS), {})
    assert apart([*shots][-1].path[-1], graph.layout.room_named["hall"].pose) < 1e-6


def test_the_map_has_walls_and_furniture(graph):
    grid, layout = graph.agent.map, graph.layout
    cells = np.reshape(grid.data, (grid.info.height, grid.info.width))

    def at(x, y):
        origin, side = grid.info.origin.position, grid.info.resolution
        return cells[int((y - origin.y) / side), int((x - origin.x) / side)]

    assert grid.header.frame_id == "map"
    assert {at(room.pose.x, room.pose.y) for room in layout.rooms} == {0}
    solids = [*layout.obstacles, *(piece.footprint for piece in layout.receptacles)]
    assert {at(*box.centre) for box in solids} == {100}
    assert at(-0.3, 0.0) == -1


def test_a_cancel_lands_on_the_heartbeat(graph):
    async def episode(agent):
        result = await agent.run("navigate", "study")
        assert (result.error_code, agent.observations[-1].step) == (result.CANCELED, 76)

    graph.play(episode, lambda agent: agent.cancel())


def test_an_outside_client_drives_the_robot_and_gets_feedback(graph):
    goal = Pose(graph.layout.room_named["hall"].pose.x, -0.3, -3.0)

    async def episode(agent):
        reply = await agent.drive_to(goal)
        assert (reply.status, reply.result.error_code) == (GoalStatus.STATUS_SUCCEEDED, 0)
        left = [feedback.distance_remaining for feedback in agent.feedback]
        assert left == sorted(left, reverse=True)
        assert left[0] > 2 > 0.2 > left[-1]
        await agent.run("wait")
        pose = pose_from_msg(agent.observations[-1].pose)
        assert astuple(pose) == pytest.approx(astuple(goal))

    graph.play(episode)


def test_a_goal_out_of_reach_aborts_and_nothing_moves(graph):
    inside = graph.layout.receptacles[0].footprint.centre

    async def episode(agent):
        for pose, code in [(Pose(-5.0, 0.0), 204), (Pose(*inside), 206), (Pose(1.0, -0.8), 206)]:
            reply = await agent.drive_to(pose)
            assert (reply.status, reply.result.error_code) == (GoalStatus.STATUS_ABORTED, code)
            assert reply.result.error_msg

    topics = topics_of(graph.play(episode))
    assert (topics.count("/clock"), topics.count("/action_chunk")) == (1, 0)


def test_no_time_can_pass_at_a_look_that_the_base_stopped_short_of(graph, teleported, monkeypatch):
    poses, advance = [], LockstepClock.advance

    def noting(clock, steps):
        poses.append(clock._world.backend.base)
        return advance(clock, steps)

    monkeypatch.setattr(LockstepClock, "advance", noting)
    monkeypatch.setattr(
        "sbench_ros.nodes.world.navigation_task.stop_for", lambda _, p, **__: replace(p, y=-0.2)
    )
    graph.play(lambda agent: agent.run("navigate", "study"))
    assert views_of(graph.agent.observations) == views_of(teleported[1])
    look = pose_from_msg(graph.agent.observations[1].pose)
    assert min(apart(pose, look) for pose in poses) > 0.01


def test_a_crash_of_the_path_planner_is_a_fault_and_not_a_blocked_approach(graph, monkeypatch):
    async def episode(agent):
        result = await agent.run("navigate", "study")
        assert result.error_code == result.FAULT

    monkeypatch.setattr("sbench_ros.nodes.world.navigation_task.plan_drives", lambda *_: 1 / 0)
    graph.play(episode)


def test_bad_goals_and_those_during_a_skill_or_a_context_are_rejected(graph):
    handles, free = [], Pose(1.0, 0.0)

    async def intrude(agent):
        handles.append(await agent.send_to(free))

    async def episode(agent):
        handles.append(await agent.send_to(free, frame="base_link"))
        handles.append(await agent.send_to(Pose(math.nan, 0.0)))
        await agent.run("pick_and_place", "tomato", "countertop")

    graph.play(episode, intrude)
    assert len(handles) == 3
    graph.agent.in_context, graph.agent.at_heartbeat = intrude, None
    graph.run(graph.job.context, "second-context")
    assert len(handles) > 3
    assert not any(handle.accepted for handle in handles)


def test_a_skill_waits_for_an_outside_clients_drive(graph):
    goal = graph.layout.room_named["hall"].pose

    async def episode(agent):
        assert (await agent.send_to(goal)).accepted
        assert not (await agent.run("pick", "pen")).error_code
        assert agent.observations[-1].holding

    graph.play(episode)


def test_the_unit_ends_though_an_outside_clients_drive_waits_for_a_tick(graph):
    results, beats = [], []

    async def never_tick(agent):
        beats.append(agent.pose)
        agent.recheck()
        await agent.until(bool)

    async def episode(agent):
        handle = await agent.send_to(graph.layout.room_named["study"].pose)
        results.append(handle.get_result_async())
        await agent.until(lambda: beats)

    graph.play(episode, never_tick)
    graph.executor.spin_until_future_complete(results[0], 20)
    assert results[0].result().result.error_msg == "The query has ended."

    async def next_query(agent):
        await agent.run("wait")
        assert apart(pose_from_msg(agent.observations[-1].pose), graph.layout.rooms[0].pose) < 1e-6

    graph.play(next_query)
