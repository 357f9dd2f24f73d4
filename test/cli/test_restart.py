"""A reasoner that is killed in real time, under `sbench run` and under `ros2 launch`."""

import os
import re
import shutil
import signal
import subprocess
import threading

import pytest
import yaml

from sbench_ros.runner.domain import claim_domain
from support.chat_server import DROP, ChatServer
from support.episodes import write
from support.missions import (
    DONE,
    EPISODE,
    OPEN,
    PLAN,
    STOW,
    Script,
    goal_of,
    messages_of,
    snapshot_of,
)
from support.runs import COMMAND, descendants, rows_of, served_by, wait_for

NO_LAUNCH = pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not on PATH")


def kill_reasoner(process):
    for pid, words in descendants(process.pid).items():
        if any(word == "reasoner" or word.endswith("sbench_ros/reasoner") for word in words):
            os.kill(pid, signal.SIGKILL)
    return DROP


@pytest.mark.parametrize(
    ("how", "done_mode"),
    [
        ("run", "vlm"),
        pytest.param("run", "oracle", marks=pytest.mark.soak),
        pytest.param("launch", "vlm", marks=NO_LAUNCH),
    ],
)
def test_killed_while_writing_thinking_and_waiting_it_finishes_the_query(tmp_path, how, done_mode):
    out, episode, stored = tmp_path / "out", Script(), []

    def kill():
        stored.append(snapshot_of(out).read_text())
        return kill_reasoner(process)

    def kill_at_the_next_write():
        episode.on_write = kill

    def kill_in_the_next_skill():
        wait_for(lambda: goal_of(out))
        threading.Timer(1.0, kill).start()

    later = threading.Thread(target=kill_in_the_next_skill, daemon=True)
    episode.play(PLAN, kill_at_the_next_write, OPEN, kill, later.start, STOW, DONE)
    domain = claim_domain(fall_back=True)
    domain.claim.close()
    with ChatServer(episode) as server:
        config = served_by(server, tmp_path, images=False)[1]
        settings = {"planner": "ledger", "clock": "realtime", "done_mode": done_mode}
        config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | settings))
        suite = write(tmp_path / "suite", EPISODE)
        command = [*COMMAND, "run", suite, "--arms", "notes", "--config", config, "--out", out]
        if how == "launch":
            command = ["ros2", "launch", "sbench_ros", "episode.launch.py"]
            command += [f"episode:={suite}", f"config:={config}", f"out:={out}"]
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain.id)}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            output = process.communicate()[0].decode()
    assert process.returncode == 0, output

    (row,) = rows_of(out)
    assert (row["success"], row["skills"], row["breaches"], len(stored)) == (True, 2, [], 3)
    assert row["privileged"] is (done_mode == "oracle")
    assert re.findall(r"^t\S+ (\w+): ", episode.asked[-1], re.MULTILINE)[-2:] == ["done", "done"]
    notes = re.findall(r"note (\d+)", episode.asked[-1])
    assert notes == [str(number) for number in range(1, 5)]

    messages = messages_of(out / row["bag"])
    assert [record.skill.name for record in messages["/oracle/skill"]] == ["open", "pick_and_place"]
    assert [verdict.complete for verdict in messages["/agent/verdict"]] == [True, True]
    assert [answer.outcome for answer in messages["/agent/answer"]] == ["done"]
    ticks, last = messages["/agent/tick"], messages["/observation"][-1].step
    beats = [beat.step for beat in messages["/heartbeat"] if beat.step < last]
    assert beats == list(range(76, last, 76))
    assert [t.step for t in ticks if t.trigger == "heartbeat" and t.step < last] == beats
    assert not (out / ".state").exists()
    assert not any(word in text for text in stored for word in ("expect", "small", '"pen"'))
