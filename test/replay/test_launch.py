"""replay.launch.py under the real `ros2 launch`."""

import os
import shutil
import subprocess

import pytest

from sbench_ros.config.share_folder import share_folder
from sbench_ros.runner.domain import claim_domain
from support.replaying import EGG, RUN

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 install, and not from PyPI")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not on PATH")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ([], 0, "Failed: 1"),
        ([f"query:={EGG}", "context:=true", "rate:=10"], 0, "notes/0/context/bag on ROS_DOMAIN_ID"),
        ([f"query:={EGG}", "rate:=0"], 2, "above 0"),
    ],
)
def test_it_does_what_the_command_does(arguments, status, said):
    domain = claim_domain(fall_back=True)
    domain.claim.close()
    command = ["ros2", "launch", share_folder() / "launch/replay.launch.py", f"run:={RUN}"]
    environment = os.environ | {"ROS_DOMAIN_ID": str(domain.id)}
    done = subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout) == (status, True), done.stdout + done.stderr
