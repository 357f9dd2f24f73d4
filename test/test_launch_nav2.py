"""Episodes in which Nav2 drives the base, under the real `ros2 launch`."""

import os
import shutil
import subprocess

import pytest
from ament_index_python.packages import get_packages_with_prefixes

from sbench_ros.runner.domain import claim_domain
from support.episodes import query, small, write
from support.runs import rows_of

pytestmark = pytest.mark.skipif(
    not shutil.which("ros2") or "nav2_bringup" not in get_packages_with_prefixes(),
    reason="Nav2 comes with a ROS 2 install, and not from PyPI",
)


def test_nav2_drives_in_one_house_and_then_in_another(tmp_path):
    opened = small(queries=[query(), query(id="again")])
    opened["context"].append({"open": "fridge"})
    home = small(id="home", house=small()["house"] | {"plan": "home"})
    domain = claim_domain(fall_back=True)
    domain.claim.close()
    # The launch file must give Nav2 the graph's DDS profile, which a user's shell lacks.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("FAST")}
    plain |= {"ROS_DOMAIN_ID": str(domain.id), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    command = ["ros2", "launch", "sbench_ros", "nav2.launch.py", f"out:={tmp_path / 'out'}"]
    command.append(f"episode:={write(tmp_path / 'suite', opened, home)}")
    done = subprocess.run(command, env=plain, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    results = [(r["status"], r["success"], r["privileged"]) for r in rows_of(tmp_path / "out")]
    assert results == [("scored", True, False)] * 3, done.stdout
