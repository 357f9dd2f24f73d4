"""The sidecar under the real `ros2 launch`, with a stand-in for the `vllm` command."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import fake_vllm
from support.runs import is_alive, rows_of, wait_for

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 install, and not from PyPI")
pytestmark = [
    pytest.mark.soak,
    pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not on PATH"),
]

LAUNCH = ["ros2", "launch", str(Path(__file__).parents[1] / "launch/episode.launch.py")]


@contextmanager
def launched(folder, behaviour, *more):
    """Afterwards, nothing of the server may be left."""
    environment = os.environ | {
        "PATH": fake_vllm.install(folder, behaviour),
        "ROS_DOMAIN_ID": fake_vllm.quiet_domain(),
        "ROS_LOG_DIR": str(folder / "log"),
        "VLLM_API_KEY": "key-0123456789",
    }
    arguments = ["vllm:=cosmos3", "perception:=detector", f"out:={folder / 'out'}"]
    arguments.append(f"base_url:=http://127.0.0.1:{fake_vllm.free_port()}/v1")
    with subprocess.Popen(
        [*LAUNCH, *arguments, *more],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()
    if started := fake_vllm.started(folder):
        wait_for(lambda: not any(map(is_alive, started["pids"])), 20)


def test_it_serves_the_run_and_is_not_started_for_a_finished_one(tmp_path):
    with launched(tmp_path, "serve") as process:
        output = process.communicate()[0]
    assert process.returncode == 0, output
    assert "[ERROR]" not in output
    assert {(row["status"], row["success"]) for row in rows_of(tmp_path / "out")} == {
        ("scored", True)
    }
    with launched(tmp_path, "crash", "server_moved:=true") as process:  # To another free port.
        output = process.communicate()[0]
    assert process.returncode == 0, output


def test_its_death_ends_the_launch(tmp_path):
    with launched(tmp_path, "die at work") as process:
        output = process.communicate()[0]
    assert process.returncode == 1, output
    assert "vLLM ended with status 3" in output
    assert "The engine is dead" in output


def test_a_crash_at_its_start_starts_no_node(tmp_path):
    with launched(tmp_path, "crash") as process:
        output = process.communicate()[0]
    assert process.returncode == 1, output
    assert "CUDA out of memory" in output
    assert "process started" not in output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_it_loads_ends_both(tmp_path, number):
    with launched(tmp_path, "hang") as process:
        wait_for(lambda: fake_vllm.started(tmp_path) or process.poll() is not None)
        assert process.poll() is None, process.communicate()[0]
        process.send_signal(number)
        output = process.communicate(timeout=30)[0]
    assert process.returncode != 0
    assert "process started" not in output
