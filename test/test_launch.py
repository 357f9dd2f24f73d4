"""The launch file under the real `ros2 launch`, with real tools beside it."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from sbench_ros.runner.domain import claim_domain
from support.episodes import EXAMPLES
from support.runs import rows_of

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 install, and not from PyPI")
pytest.importorskip("tf2_ros", reason="tf2_ros comes with a ROS 2 install, and not from PyPI")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not on PATH")

LAUNCH = ["ros2", "launch", "sbench_ros", "episode.launch.py"]
LISTENER = """
import rclpy, tf2_ros
from rclpy.parameter import Parameter
from rclpy.time import Time
from sensor_msgs.msg import LaserScan

rclpy.init()
node = rclpy.create_node("listener", parameter_overrides=[Parameter("use_sim_time", value=True)])
buffer, scans, heights = tf2_ros.Buffer(node=node), [], []
listener = tf2_ros.TransformListener(buffer, node)
node.create_subscription(LaserScan, "/scan", scans.append, 5)
while not heights:
    rclpy.spin_once(node)
    for scan in scans[-5:]:
        time = Time.from_msg(scan.header.stamp)
        frames = ("base_footprint", scan.header.frame_id, "exo_camera", "wrist_camera")
        if all(buffer.can_transform("map", frame, time) for frame in frames):
            heights = [buffer.lookup_transform("map", f, time).transform.translation.z for f in frames]
print(*(round(height, 2) for height in heights))
"""


@pytest.fixture
def environment():
    domain = claim_domain(fall_back=True)
    domain.claim.close()
    return os.environ | {"ROS_DOMAIN_ID": str(domain.id)}


@contextmanager
def beside(command, environment):
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_it_ends_by_itself_with_results_while_standard_tools_listen(tmp_path, environment):
    echo = ["ros2", "topic", "echo", "--no-daemon", "--once"]
    commands = [
        [*echo, "/room", "std_msgs/msg/String"],
        [*echo, "--field", "width", "/wrist_camera/image_raw", "sensor_msgs/msg/Image"],
        [sys.executable, "-c", LISTENER],
    ]
    with ExitStack() as stack:
        tools = [stack.enter_context(beside(command, environment)) for command in commands]
        arguments = [
            f"episode:={EXAMPLES / 'tidy-b.yaml'}",
            "arm:=notes",
            "repeats:=4",
            f"out:={tmp_path / 'out'}",
        ]
        done = subprocess.run(
            [*LAUNCH, *arguments], env=environment, capture_output=True, text=True
        )
        room, width, heights = (tool.communicate(timeout=20)[0] for tool in tools)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[ERROR]" not in done.stdout
    assert [(row["success"], row["privileged"]) for row in rows_of(tmp_path / "out")] == [
        (True, False)
    ] * 16
    assert room.split("\n")[0] in ("data: kitchen", "data: living room", "data: bedroom")
    assert width.split()[0] == "640"
    assert [float(height) for height in heights.split()[:3]] == [0, 0.2, 1.7]


def test_bad_input_is_refused_before_any_node_starts(environment):
    done = subprocess.run([*LAUNCH, "arm:=note"], env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "the nearest is 'notes'" in done.stderr
    assert "process started" not in done.stdout
