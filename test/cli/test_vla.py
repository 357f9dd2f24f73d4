"""The `vla` executor on the real graph, with servers on real websockets."""

import io
import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
import yaml
from PIL import Image
from rosbags.highlevel import AnyReader
from typer.testing import CliRunner

from sbench_ros.cli import _doctor
from sbench_ros.cli._app import app
from sbench_ros.config.loading import load_settings
from sbench_ros.core.clock import HEARTBEAT_STEPS
from sbench_ros.runner.plan import Plan
from support.episodes import EXAMPLES, write
from support.molmo import needs_molmo, stand_in_robot
from support.offline import offline_environment
from support.policy_servers import molmospaces_server, needs_servers, openpi_server
from support.recording import EPISODE, PICK, PLACE, in_chunks, one_by_one, record
from support.runs import rows_of, sbench

pytestmark = needs_servers

TURN = 64  # Each part of the recording fits into so many steps.
HOLD = EPISODE | {
    "queries": [{"id": "up", "say": "Pick up the toy brick.", "expect": {"held": "toy brick"}}]
}


class Run:
    def __init__(self, folder, episode=EPISODE, **settings):
        self.config, self.out = folder / "settings.yaml", folder / "out"
        usual = {"executor": "vla", "arms": ["full-oracle"], "navigation": "teleport"}
        usual["episodes"] = [str(write(folder / "suite", episode))]
        settings["policy"] = {"joints": "absolute"} | settings.get("policy", {})
        self.config.write_text(yaml.safe_dump(usual | settings))
        self.plan = Plan(load_settings(self.config, {}), self.out)

    def against(self, url, **options):
        flags = ["--config", self.config, "--out", self.out, "--policy-url", url]
        self.printed = sbench("run", *flags, **options).stdout
        (self.row,) = rows_of(self.out)
        return self.row

    def messages(self, topic):
        with AnyReader([self.out / self.row["bag"]]) as bag:
            found = [c for c in bag.connections if c.topic == topic]
            assert found
            return [bag.deserialize(data, c.msgtype) for c, _, data in bag.messages(found)]


def holding(count, seconds=0.0):
    """A policy that keeps the arm where it is."""

    def answer(session):
        time.sleep(seconds)
        return {"actions": np.tile([*session[0]["observation/joint_position"], 0], (count, 1))}

    return answer


def after_the_trial(reply):
    """A policy that holds still on its first connection, and then gives this."""
    sessions = []

    def answer(session):
        sessions.append(session)
        return holding(8)(session) if session is sessions[0] else reply

    return answer


def shapes(request):
    return {key: (np.shape(value), np.asarray(value).dtype) for key, value in request.items()}


def pictures(call):
    return {i.header.frame_id: np.asarray(Image.open(io.BytesIO(i.data))) for i in call.images}


def test_a_server_that_fails_after_its_trial_is_an_error_row_and_then_openpi_completes_a_pick_and_place(
    tmp_path,
):
    policy = {"send_tail": True, "retries": 0, "steps_per_turn": TURN}
    run = Run(tmp_path, navigation="drive", policy=policy)
    with openpi_server(after_the_trial({"actions": np.full((8, 8), np.nan)})) as server:
        row = run.against(server.url, expect=1)
    assert (row["status"], row["success"]) == ("error", None)
    assert f"{server.url} sent a chunk that cannot be played: the actions hold NaN" in row["error"]
    assert row["error"] in run.printed

    with openpi_server(in_chunks(record(run.plan), 10, TURN), server.port) as server:
        row = run.against(server.url)
    trial = server.sessions.pop(0)
    assert [shapes(request) for request in trial] == list(map(shapes, server.requests[:2]))
    assert (row["status"], row["success"], row["skills"]) == ("scored", True, 1)
    assert [session[0]["prompt"] for session in server.sessions] == [PICK, PLACE]
    # The brick lies on the table well before the turn ends, and that ends nothing.
    (end,) = run.messages("/skill_end")
    assert (end.reason, end.policy_steps, end.refused_chunks) == ("turn_spent", 2 * TURN, 0)

    kept = [
        pictures(call)
        | json.loads(call.extras_json)
        | {"observation/joint_position": call.arm, "prompt": call.sentence}
        | {"observation/gripper_position": [call.gripper]}
        for call in run.messages("/policy/call")
    ]
    np.testing.assert_equal(kept, server.requests)
    assert server.requests[1]["inference_delay"] == 2


@pytest.mark.soak
def test_molmospaces_own_server_completes_a_pick_and_place(tmp_path):
    run = Run(tmp_path, policy={"protocol": "molmospaces", "steps_per_turn": TURN})
    with molmospaces_server(one_by_one(record(run.plan))) as server:
        row = run.against(server.url, env=os.environ | offline_environment(tmp_path / "attempts"))
    assert (row["status"], row["success"]) == ("scored", True)
    assert [(s[0]["task"], len(s)) for s in server.sessions[1:]] == [(PICK, TURN), (PLACE, TURN)]
    assert (tmp_path / "attempts").read_text() == ""
    call, request = run.messages("/policy/call")[-1], server.requests[-1]
    kept = pictures(call) | json.loads(call.extras_json) | {"task": call.sentence}
    np.testing.assert_equal(
        kept | {"qpos": {"arm": call.arm, "gripper": [call.gripper] * 2}}, request
    )


@pytest.mark.soak
@needs_molmo
def test_the_robot_of_molmospaces_completes_it_too(tmp_path):
    world = {"world": "molmospaces", "robot_dir": str(stand_in_robot()), "navigation": "drive"}
    run = Run(tmp_path, policy={"send_tail": True, "steps_per_turn": 80}, **world)
    with openpi_server(in_chunks(record(run.plan), 10, 80)) as server:
        assert run.against(server.url)["success"]


@pytest.mark.soak
def test_turns_go_on_for_one_skill_until_the_steps_are_spent(tmp_path):
    run = Run(tmp_path, HOLD, chunks={"length": 128, "lead": 0})
    with openpi_server(holding(128)) as server:
        row = run.against(server.url)
    ends = run.messages("/skill_end")
    assert [end.policy_steps for end in ends] == [128] * 7 + [4]
    assert {end.reason for end in ends} == {"turn_spent"}
    assert (row["status"], row["success"], row["skills"]) == ("scored", False, 1)
    assert len(server.sessions[1:]) == 1


@pytest.mark.soak
def test_the_ledgers_patience_cancels_a_turn_at_a_heartbeat(tmp_path):
    policy = {"steps_per_turn": 1000, "steps_per_object": 200}
    slow = {"progress": {"patience_s": 6}, "chunks": {"length": 100}}
    run = Run(tmp_path, planner="ledger", policy=policy, **slow)
    with openpi_server(holding(100)) as server:
        assert run.against(server.url)["status"] == "scored"
    end, began = run.messages("/skill_end")[0], run.messages("/policy/call")[0].step
    assert end.reason == "canceled"
    assert 0 < end.policy_steps < 200
    assert (began + end.policy_steps) % HEARTBEAT_STEPS == 0


@pytest.mark.soak
def test_an_external_agent_that_answers_after_a_fault_is_not_scored(tmp_path):
    run = Run(tmp_path, HOLD, agent="external", arms=["mine"], policy={"retries": 0})
    env = os.environ | {"ROS_DOMAIN_ID": str(10 + os.getpid() % 40)}  # Others take the top ones.
    command = [sys.executable, "-P", EXAMPLES / "extension" / "external_node.py"]
    with subprocess.Popen(command, env=env) as node, openpi_server(after_the_trial("Oops")) as s:
        try:
            row = run.against(s.url, env=env, expect=1)
        finally:
            node.kill()
    assert row["status"] == "error"
    assert "with an error: Oops" in row["error"]


@pytest.mark.soak
def test_a_long_turn_is_not_silence_of_an_external_agent(tmp_path):
    slow = {"external_silence_s": 10, "policy": {"steps_per_object": 128}}
    run = Run(tmp_path, HOLD, agent="external", arms=["mine"], **slow)
    env = os.environ | {"ROS_DOMAIN_ID": str(10 + os.getpid() % 40)}
    command = [sys.executable, "-P", EXAMPLES / "extension" / "external_node.py"]
    with subprocess.Popen(command, env=env) as node, openpi_server(holding(8, 0.6)) as server:
        try:
            assert run.against(server.url, env=env)["status"] == "scored"
        finally:
            node.kill()
    assert sum(call.seconds for call in run.messages("/policy/call")) > 10


@pytest.mark.parametrize(
    ("chunks", "count", "steps"),
    [
        ({"length": 24}, 48, 64),
        pytest.param({"length": 8}, 8, 128, marks=pytest.mark.soak),
        pytest.param({"length": 8}, 15, 128, marks=pytest.mark.soak),
        pytest.param({"length": 20, "rate_hz": 30, "lead": 5}, 20, 256, marks=pytest.mark.soak),
        pytest.param({"length": 20, "rate_hz": 30, "lead": 5}, 50, 256, marks=pytest.mark.soak),
    ],
)
@pytest.mark.soak
def test_in_real_time_the_arm_never_waits_for_a_server_that_takes_half_a_chunk(
    tmp_path, chunks, count, steps
):
    policy = {"steps_per_turn": steps, "steps_per_object": steps + 1}
    run = Run(tmp_path, HOLD, clock="realtime", chunks=chunks, policy=policy)
    period_ns = run.plan.graph.skills.chunks.period_ns
    with openpi_server(holding(count, chunks["length"] * period_ns / 2e9)) as server:
        run.against(server.url)
    ends, calls = run.messages("/skill_end"), run.messages("/policy/call")
    played = [
        c
        for c in run.messages("/action_chunk")
        if c.horizon and calls[0].step < c.start_step < calls[-1].step
    ]
    slowing = [chunk.period_ns / period_ns for chunk in played]
    print(f"Slowed by a factor of {np.mean(slowing):.2f} on average, {max(slowing):.2f} at most.")
    assert len(calls) > 3
    assert [(end.policy_steps, end.waited_steps) for end in ends] == [(steps, 0), (1, 0)]
    # The second turn went on with the first.
    assert run.row["skills"] == len(server.sessions[1:]) == 1


def test_the_doctor_makes_the_trial_call(tmp_path, monkeypatch):
    def doctor(*flags):
        done = CliRunner().invoke(app, ["doctor", *map(str, flags)])
        return done.exit_code, done.output

    monkeypatch.setattr(_doctor, "_findings", lambda *_: iter(()))
    assert doctor() == (0, "ok      environment    nothing conflicts\nReady to run.\n")
    with openpi_server(holding(10)) as server:
        config = Run(tmp_path, policy={"url": server.url, "retries": 0}).config
        status, report = doctor("--config", config)
        assert (status, len(server.requests)) == (0, 1)
        assert "ok      policy         10 actions in " in report
    status, report = doctor("--config", config)
    assert status == 1
    assert f"MISSING policy         the policy server at {server.url} is unreachable" in report

    with molmospaces_server(lambda _: {"arm": np.zeros(7), "gripper": 0}) as server:
        flags = ["--policy", server.url, "--protocol", "molmospaces"]
        assert "does not say what its actions mean" in doctor(*flags)[1]
        assert "sends velocities" in doctor(*flags, "--policy-joints", "absolute")[1]
        flags += ["--policy-joints", "velocity"]
        assert "Set policy.execute_horizon" in doctor(*flags)[1]
        (config := tmp_path / "horizon.yaml").write_text("policy: {execute_horizon: 1}")
        assert "test (velocity joints)" in doctor(*flags, "--config", config)[1]
    status, report = doctor("--policy", server.url, "--protocol", "open-pie")
    assert status == 2
    assert "--protocol: " in report
