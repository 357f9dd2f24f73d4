"""The pick-and-place figure: that both sides do the work, and what is counted."""

import itertools
import json
import subprocess
import sys
import time

import pytest
import rclpy
from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from rclpy.qos import qos_profile_action_status_default
from unique_identifier_msgs.msg import UUID

from sbench_ros.bench import BenchOptions, MeasurementError, _pick
from sbench_ros.bench._graph import timed_run
from sbench_ros.bench.figure import TimeSpent
from sbench_ros.cli import _bench
from sbench_ros.nodes.timing_probe import record_timings
from sbench_ros.runner.domain import claim_domain
from support.molmo import needs_molmo, stand_in_robot

_OFFLINE_PLANNER = """
import sys
from pathlib import Path

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network", arguments)
        raise OSError("offline")

sys.addaudithook(refuse)
from sbench_ros.bench import MeasurementError, _molmo_planner, _pick
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.simulation import Simulation

[script] = _pick.load_suite([_pick.EPISODE], "builtin")
simulation = Simulation(script.scene_spec, WorldSettings())
simulation.restore(None, *script.context.start)
grasps = _molmo_planner._grasps("egg")
grasps[:, 2, 3] += 0.1
_molmo_planner._grasps = lambda kind: grasps
try:
    _pick.by_planner(script, simulation.snapshot(), Path(sys.argv[1]), is_bare=False)
except MeasurementError as error:
    print(error)
"""


def statuses(**goals):
    return GoalStatusArray(
        status_list=[
            GoalStatus(goal_info=GoalInfo(goal_id=UUID(uuid=[ord(name)] * 16)), status=status)
            for name, status in goals.items()
        ]
    )


def test_the_stopwatch_times_whole_goals_by_the_senders_stamps_and_reads_no_truth():
    running, done = GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_SUCCEEDED
    messages = [
        statuses(a=done, b=GoalStatus.STATUS_ACCEPTED),
        statuses(a=done, b=running),
        statuses(a=done, b=done),
        statuses(a=done, b=done, c=running),
    ]
    domain, context = claim_domain(fall_back=True), rclpy.Context()
    rclpy.init(args=[], context=context, domain_id=domain.id)
    node = rclpy.create_node("server", context=context)
    topic = "/execute_rskill/_action/status"
    publisher = node.create_publisher(GoalStatusArray, topic, qos_profile_action_status_default)
    sent, heard, topics = [], [], set()

    def go_on():
        is_matched = publisher.get_subscription_count() and "stopwatch" in node.get_node_names()
        if is_matched and len(heard) == len(sent) < len(messages):
            topics.update(dict(node.get_subscriber_names_and_types_by_node("stopwatch", "/")))
            before = time.time()
            publisher.publish(messages[len(sent)])
            sent.append((before, time.time()))
        return len(heard) < len(messages)

    with domain.claim, context:
        [lap] = record_timings(domain.id, go_on, lambda: heard.append(1) or len(heard)).laps
        node.destroy_node()
    assert (lap.start.cpu_s, lap.end.cpu_s) == (1, 3)
    for moment, (before, after) in ((lap.start, sent[0]), (lap.end, sent[2])):
        assert before - 1e-6 <= moment.wall_s <= after + 1e-6
    assert {topic} <= topics <= {topic, "/prompt"}


def test_without_a_robot_our_median_stands_alone_and_says_why(monkeypatch):
    walls = iter([9.0, 1.0, 2.0])
    monkeypatch.setattr(_pick, "_through_graph", lambda *_: (TimeSpent(next(walls), 1.5, 20), None))
    monkeypatch.setattr(_pick, "check_install", lambda: None)
    [figure] = _pick.measure(BenchOptions(100))
    assert (figure.ours, figure.theirs) == (2000, None)
    assert "--robot-dir" in figure.absent
    assert "CPU: 1.5 s." in figure.method


def test_each_figure_pairs_its_own_world_and_peer(monkeypatch, tmp_path):
    (tmp_path / "model.xml").touch()
    walls = {"builtin": 1, "molmospaces": 2, True: 4, False: 10}
    monkeypatch.setattr(_pick, "check_install", lambda: None)
    monkeypatch.setattr(
        _pick, "_through_graph", lambda _, w, *__: (TimeSpent(walls[w], 0, 0), None)
    )
    monkeypatch.setattr(_pick, "by_planner", lambda *_, is_bare: TimeSpent(walls[is_bare], 0, 0))
    figures = {f.name: (f.ratio, f.target) for f in _pick.measure(BenchOptions(1, str(tmp_path)))}
    assert figures == {
        "pick": (0.1, 0.25),
        "pick-molmospaces": (0.2, 0.25),
        "pick-bare": (0.25, None),
    }


@pytest.mark.soak
@needs_molmo
def test_both_sides_put_the_egg_in_the_basket_and_are_timed(monkeypatch, capsys):
    monkeypatch.setattr(_bench, "_ROUNDS", 1)
    assert _bench.run_bench(as_json=True, only="pick", robot_dir=str(stand_in_robot())) == 0
    figures = json.loads(capsys.readouterr().out)["figures"]
    assert [figure["name"] for figure in figures] == ["pick", "pick-molmospaces", "pick-bare"]
    assert all(figure["ours"] > 0 and figure["theirs"] > 0 for figure in figures)


@pytest.mark.soak
@needs_molmo
def test_their_planner_stays_offline_and_has_no_time_when_it_grasps_air():
    command = [sys.executable, "-c", _OFFLINE_PLANNER, str(stand_in_robot())]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == "Its planner did not get the egg to the laundry basket in living room.\n"


@pytest.mark.soak
def test_a_timed_run_is_unprivileged_and_a_failed_one_has_no_time(tmp_path):
    flags = ["--arms", "blind", "--executor", "scripted"]
    run = timed_run([str(_pick.EPISODE), *flags], tmp_path / "right")
    assert [(row.skills, row.privileged) for row in run.rows] == [(1, False)] * 2
    moments = [moment.wall_s for lap in run.laps for moment in (lap.start, lap.end)]
    assert all(a < b for a, b in itertools.pairwise(moments))

    wrong = tmp_path / "wrong.yaml"
    wrong.write_text(_pick.EPISODE.read_text().replace("{egg: laundry basket}", "{egg: bed}"))
    with pytest.raises(MeasurementError, match="Query timed failed"):
        timed_run([str(wrong), "--arms", "blind"], tmp_path / "wrong")
    with pytest.raises(MeasurementError, match=r"no rows.*missing\.yaml"):
        timed_run([str(tmp_path / "missing.yaml")], tmp_path / "missing")
