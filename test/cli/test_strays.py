"""No row is scored from what a stray node on the run's domain sends."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from sbench_ros.config.loading import load_settings
from sbench_ros.runner.plan import Plan
from support.chat_server import ChatServer, call
from support.episodes import EXAMPLES, small, write
from support.finding import lost_apple
from support.runs import rows_of, sbench, served_by, start, wait_for

AGENT = EXAMPLES / "extension" / "external_node.py"
# It acts once, in the graph's second epoch, which is the query. Then it leaves.
VISITOR = """
import sys, time, rclpy
from rclpy.action import ActionClient
from sbench_ros import action, msg

rclpy.init()
node = rclpy.create_node("reasoner")
if sys.argv[1] == "/execute_rskill":
    client = ActionClient(node, action.ExecuteRskill, sys.argv[1])
    client.wait_for_server()
    skill = msg.Skill(name="pick_and_place", target="tomato", destination="desk")
    sent = client.send_goal_async(action.ExecuteRskill.Goal(epoch=2, skill=skill))
    rclpy.spin_until_future_complete(node, sent, timeout_sec=5)
    client.destroy()
else:
    message = getattr(msg, sys.argv[2])(epoch=2)
    publisher = node.create_publisher(type(message), sys.argv[1], 1)
    while not publisher.get_subscription_count():
        time.sleep(0.01)
    publisher.publish(message)
    publisher.wait_for_all_acked(rclpy.duration.Duration(seconds=5))
node.destroy_node()
rclpy.shutdown()
"""


@pytest.fixture
def environment():
    return os.environ | {"ROS_DOMAIN_ID": str(10 + os.getpid() % 40)}  # Others take the top ones.


@contextmanager
def running(environment, *arguments):
    with subprocess.Popen([sys.executable, "-BP", *arguments], env=environment) as process:
        try:
            yield process
        finally:
            process.terminate()


def by_hand(folder, executable):
    """The arguments that start a process of a graph with the reference agent."""
    plan = Plan(load_settings(None, {"limit": 1}), folder / "stray")
    (process,) = (p for p in plan.graph.processes(privileged=False) if p.executable == executable)
    file = folder / "parameters.yaml"
    file.write_text(json.dumps({"/**": {"ros__parameters": process.parameters | {"seed": 1}}}))
    return ["-m", "sbench_ros.nodes", executable, "--ros-args", "--params-file", file]


def refusal(folder, environment, in_query):
    """Of a run whose own agent does nothing, once `in_query` has returned."""

    def respond(body):
        if any(folder.glob("out/episodes/*/*/0/context")):
            in_query()
        return call("Done")

    with ChatServer(respond) as server:
        flags = [*served_by(server, folder), "--arms", "blind", "--out", folder / "out"]
        done = sbench("run", write(folder / "suite", small()), *flags, env=environment, expect=2)
    assert rows_of(folder / "out") == []
    assert not any(folder.glob("out/episodes/*/*/0/queries/*"))
    return done.stderr


@pytest.mark.parametrize(
    "executable",
    ["reasoner", *(pytest.param(name, marks=pytest.mark.soak) for name in ("world", "harness"))],
)
def test_a_second_process_of_the_graph_stops_the_run(tmp_path, environment, executable):
    with running(environment, *by_hand(tmp_path, executable)):
        assert "a stray node" in refusal(tmp_path, environment, lambda: None)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("/execute_rskill", ""),
        ("/agent/answer", "Answer"),
        ("/agent/model_call", "ModelCall"),
        ("/agent/tick", "Tick"),
        ("/action_chunk", "ActionChunk"),
        ("/prompt", "Prompt"),
    ],
)
def test_a_node_that_comes_and_goes_within_a_query_stops_the_run(tmp_path, environment, name, kind):
    def visit():
        with running(environment, "-c", VISITOR, name, kind) as visitor:
            visitor.wait(60)

    assert f" {name} on ROS_DOMAIN_ID=" in refusal(tmp_path, environment, visit)


@pytest.mark.soak
def test_a_second_external_agent_stops_the_run(tmp_path, environment):
    suite, out = write(tmp_path / "suite", *lost_apple()), tmp_path / "out"
    with running(environment, AGENT), running(environment, AGENT):
        done = sbench("run", suite, "--agent", "external", "--out", out, env=environment, expect=2)
    assert "a stray node /fetcher" in done.stderr
    assert rows_of(out) == []


@pytest.mark.soak
def test_an_external_agent_that_is_killed_and_started_again_is_no_stray(tmp_path, environment):
    suite, out = write(tmp_path / "suite", *lost_apple()), tmp_path / "out"
    flags = ["--agent", "external", "--repeats", 5, "--out", out]
    with ExitStack() as stack:
        first = stack.enter_context(running(environment, AGENT))
        run = stack.enter_context(start("run", suite, *flags, env=environment))
        wait_for(lambda: rows_of(out))
        first.kill()
        stack.enter_context(running(environment, AGENT))
        output = run.communicate()[0]
    assert run.returncode == 0, output
    assert [row["success"] for row in rows_of(out)] == [True] * 10
