"""The commands in a shell that is set up for another robot, and the sockets that they open."""

import os
import shlex
import subprocess
import sys
from contextlib import closing

import pytest

from sbench_ros.config.loading import load_settings
from sbench_ros.core.dialogue import Outcome
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.plan import Plan
from support.episodes import EXAMPLES, small, write
from support.finding import lost_apple
from support.runs import rows_of, sbench, start
from support.sockets import bound_addresses, watch_sockets

LOOPBACK = {"127.0.0.1"}
# Under this, no process would find another.
PROFILE = """<profiles xmlns="http://www.eprosima.com">
<participant profile_name="mine" is_default_profile="true">
<rtps><useBuiltinTransports>false</useBuiltinTransports></rtps></participant></profiles>"""
LISTENER = """
import rclpy
from sensor_msgs.msg import Image

rclpy.init(args=["--ros-args", "--disable-external-lib-logs"])
node, frames = rclpy.create_node("listener"), []
node.create_subscription(Image, "/exo_camera/image_raw", frames.append, 1)
print("listening", flush=True)
while not frames:
    rclpy.spin_once(node)
print(frames[0].width, flush=True)
"""
LAUNCH = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription

arguments = [word.split(":=") for word in sys.argv[2:]]
service = LaunchService()
include = IncludeLaunchDescription(sys.argv[1], launch_arguments=arguments)
service.include_launch_description(LaunchDescription([include]))
sys.exit(service.run())
"""


@pytest.fixture
def plain():
    """Nothing of ROS but a domain, which other runs take last."""
    prefixes = ("FAST", "ROS_AUTO", "RMW_", "SKIP_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    return kept | {"ROS_DOMAIN_ID": str(10 + os.getpid() % 40)}


@pytest.fixture
def shell(plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "DEFAULT_FASTDDS_PROFILES.xml").write_text(PROFILE)
    return plain | {
        "SBENCH_CACHE_DIR": "",
        **dict.fromkeys(("HOME", "XDG_CACHE_HOME", "TMPDIR", "ROS_LOG_DIR"), "/dev/null/none"),
        "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF",
        "FASTDDS_DEFAULT_PROFILES_FILE": str(tmp_path / "DEFAULT_FASTDDS_PROFILES.xml"),
        "FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA",
        "AMENT_PREFIX_PATH": f"{tmp_path}:{plain.get('AMENT_PREFIX_PATH', '')}",
        "PYOPENGL_PLATFORM": "egl",
    }


def require_loopback(process, processes):
    output, found = watch_sockets(process)
    assert process.returncode == 0, output
    assert len(found) >= processes
    assert set().union(*found.values()) == LOOPBACK
    return output


def test_a_run_works_on_loopback_alone_and_a_plain_node_gets_its_frames(tmp_path, shell, plain):
    plain["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    command = [sys.executable, "-c", LISTENER]
    with subprocess.Popen(command, env=plain, cwd="/", stdout=subprocess.PIPE, text=True) as node:
        try:
            node.stdout.readline()
            suite = write(tmp_path / "suite", small())
            run = start("run", suite, "--arms", "notes", "--repeats", 3, "--out", "out", env=shell)
            output = require_loopback(run, 4)
            assert node.communicate(timeout=30)[0] == "640\n"
        finally:
            node.kill()
    assert [row["success"] for row in rows_of(tmp_path / "out")] == [True] * 3
    assert "ROS_DISCOVERY_SERVER" in output
    assert output.count("cannot be written (Not a directory)") == 1


@pytest.mark.soak
def test_the_other_commands_work_on_loopback_alone(tmp_path, shell):
    sbench("run", write(tmp_path / "suite", small()), "--arms", "notes", "--out", "out", env=shell)
    require_loopback(start("doctor", env=shell), 2)
    require_loopback(start("replay", "out", "--verify", env=shell), 3)
    require_loopback(start("replay", "out", "small/notes/0/tomato", "--rate", 50, env=shell), 1)
    twins = [EXAMPLES / "tidy-a.yaml", EXAMPLES / "tidy-a-twin.yaml"]
    require_loopback(start("validate", *twins, env=shell), 12)


@pytest.mark.soak
def test_a_launch_works_on_loopback_alone(tmp_path, shell):
    pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 install")
    command = [sys.executable, "-c", LAUNCH, EXAMPLES.parent / "launch" / "episode.launch.py"]
    command += [f"episode:={write(tmp_path / 'suite', small())}", "out:=out"]
    # Launch itself needs a folder for its log, and a prefix in which to find the package.
    shell["ROS_LOG_DIR"] = str(tmp_path)
    shell["AMENT_PREFIX_PATH"] += f":{sys.prefix}"
    require_loopback(subprocess.Popen(command, env=shell, stdout=subprocess.PIPE, text=True), 4)
    refused = subprocess.run(
        command, env=shell | {"ROS_SECURITY_ENABLE": "true"}, capture_output=True
    )
    assert (refused.returncode, b"ROS_SECURITY_ENABLE" in refused.stderr) == (2, True)


@pytest.mark.soak
def test_an_external_agent_joins_with_the_printed_exports(tmp_path, shell):
    suite = write(tmp_path / "suite", lost_apple()[0])
    with start("run", suite, "--agent", "external", "--out", "out", env=shell) as run:
        line = next(line for line in run.stdout if line.startswith("  export "))
        exports = dict(word.split("=", 1) for word in shlex.split(line)[1:])
        command = [sys.executable, "-B", EXAMPLES / "extension" / "external_node.py"]
        with subprocess.Popen(command, env=shell | exports | {"ROS_LOG_DIR": "."}) as node:
            try:
                require_loopback(run, 3)
                assert bound_addresses(node.pid) == LOOPBACK
            finally:
                node.terminate()
    assert [row["success"] for row in rows_of(tmp_path / "out")] == [True]


@pytest.mark.soak
@pytest.mark.parametrize("variable", ["RMW_IMPLEMENTATION", "MUJOCO_GL"])
def test_every_command_refuses_alike(tmp_path, plain, variable):
    stored = tmp_path / "stored"
    sbench("run", write(tmp_path / "suite", small()), "--arms", "notes", "--out", stored, env=plain)
    scene = EXAMPLES / "scene" / "flat.yaml"
    for command in (
        ["run", scene, "--out", tmp_path / "out"],
        ["doctor"],
        ["validate", scene],
        ["replay", stored, "--verify"],
        ["replay", stored, "small/notes/0/tomato"],
    ):
        assert variable in sbench(*command, env=plain | {variable: "other"}, expect=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_graph_that_does_not_come_up_is_named(tmp_path, monkeypatch):
    from sbench_ros.nodes import runner_link

    monkeypatch.setattr(runner_link, "_START_S", 0.01)
    unit = Plan(load_settings(None, {"limit": 1}), None).jobs[0].context
    domain = claim_domain(fall_back=True)
    refusal = pytest.raises(UnitFailedError, match="no bridge or director or reasoner")
    with domain.claim, closing(runner_link.RunnerLink(domain.id)) as link, refusal as failure:
        link.run(unit, tmp_path, tmp_path, lambda: None)
    assert failure.value.outcome == Outcome.MISCONFIGURED
