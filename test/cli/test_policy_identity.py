"""Which policy a run belongs to, and the trial call before each way to start one."""

import json

import numpy as np
import pytest
import yaml

from sbench_ros.cli.launch import prepare
from sbench_ros.core.errors import InputError
from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.run import preflight
from sbench_ros.storage.recording import read_recording
from support.episodes import write
from support.policy_servers import dead_port, needs_servers, openpi_server
from support.recording import EPISODE, PICK
from support.runs import rows_of, sbench

pytestmark = needs_servers

SAID = {"model_name": "pi-one", "action_space": "joint_velocity"}


def still(_):
    return {"actions": np.zeros((8, 8))}


@pytest.fixture
def config(tmp_path):
    policy = {"steps_per_turn": 4, "steps_per_object": 8, "start_joints": [], "retries": 0}
    settings = {"executor": "vla", "arms": ["notes"], "navigation": "teleport", "policy": policy}
    settings["episodes"] = [str(write(tmp_path / "suite", EPISODE))]
    (path := tmp_path / "settings.yaml").write_text(yaml.safe_dump(settings))
    return path


def policy_of(run):
    stored = json.loads((run / "run.json").read_text())["settings"]["policy"]
    return stored["name"], stored["joints"]


def test_a_wrong_set_up_stops_the_run_before_anything_is_written(config, tmp_path):
    def refusal(url, **flags):
        with pytest.raises(InputError) as error:
            preflight(make_plan(config, tmp_path / "out", policy_url=url, **flags))
        return str(error.value)

    with dead_port() as port:
        assert "is unreachable" in refusal(f"ws://127.0.0.1:{port}")
    with openpi_server(still) as server:
        assert "Give --policy-joints" in refusal(server.url)
        assert "--policy-joints: " in refusal(server.url, policy_joints="quick")
    with openpi_server(lambda _: {"actions": np.zeros((8, 7))}) as server:
        assert "not shape (8, 7)" in refusal(server.url, policy_joints="velocity")
    assert server.requests[0]["prompt"] == PICK
    assert not (tmp_path / "out").exists()


def test_a_policy_that_nobody_names_is_named_by_its_address(config):
    with openpi_server(still) as server:
        plan = make_plan(config, None, policy_url=f"{server.url}/?a=b", policy_joints="velocity")
        assert not server.sessions
        preflight(plan)
    assert plan.settings.policy.name == f"unnamed at 127.0.0.1:{server.port}"


def test_launch_tells_the_world_and_the_runner_what_the_trial_found(config, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "57")
    with openpi_server(still, metadata=SAID) as server:
        given = {"config": str(config), "policy_url": server.url, "out": str(tmp_path / "out")}
        launch = prepare(given | {"policy_name": "mine"}, tmp_path)
    launch.domain.claim.close()
    for told in (launch.processes[0].parameters["policy"], launch.runner_arguments[1]):
        assert json.loads(told).items() >= {"name": "mine", "joints": "velocity"}.items()


def test_a_run_keeps_to_its_policy_and_is_shown_again_with_no_server(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with openpi_server(still, metadata=SAID) as server:
        first = sbench("run", "--config", config, "--policy-url", server.url, cwd=tmp_path)
    (run,) = (tmp_path / "runs").iterdir()
    assert policy_of(run) == ("pi-one", "velocity")
    assert "Policy: pi-one (velocity joints)." in first.stdout
    assert "pi-one (velocity joints)" in next(run.rglob("report.html")).read_text()
    assert [row["status"] for row in rows_of(run)] == ["scored"]

    plan = make_plan(config, None, policy_url=server.url)
    preflight(plan)
    assert (plan.out.resolve(), plan.settings.policy.name) == (run, "pi-one")
    with (
        openpi_server(still, server.port, SAID | {"model_name": "pi-two"}),
        pytest.raises(InputError, match=r"gives 'pi-two' .* gave 'pi-one'"),
    ):
        preflight(plan)
    assert make_plan(config, None, policy_url=server.url, policy_name="two").out != plan.out
    with pytest.raises(InputError, match=r"policy\.name"):
        make_plan(config, run, policy_url=server.url, policy_name="two")


@pytest.mark.soak
def test_a_fork_tries_its_server_and_records_it(config, tmp_path):
    run, out = tmp_path / "out", tmp_path / "fork"
    with openpi_server(still, metadata=SAID) as server:
        sbench("run", "--config", config, "--policy-url", server.url, "--out", run)
    bag = rows_of(run)[0]["bag"]
    assert read_recording(run / bag, ["/policy/call"]).of("/policy/call")
    fork = ["replay", run, bag, "--fork", 1, "--out", out]
    assert "is unreachable" in sbench(*fork, expect=2).stderr
    with openpi_server(still, metadata={"model_name": "two", "action_space": "delta"}) as other:
        fork += ["--policy-url", other.url]
        assert "give --policy-joints relative" in sbench(*fork, expect=2).stderr
        sbench(*fork, "--policy-joints", "relative")
    assert policy_of(out) == ("two", "relative")
