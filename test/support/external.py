"""Runs with an external node beside them."""

import os
import subprocess
import sys
from contextlib import contextmanager

from support.episodes import EXAMPLES, write
from support.runs import sbench

NODE = EXAMPLES / "extension" / "external_node.py"


@contextmanager
def beside(*command):
    """A node with nothing but a domain, and the environment for a run on that domain."""
    domain = 10 + os.getpid() % 40  # Other runs take theirs from the top.
    ros = {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    plain = {name: value for name, value in os.environ.items() if not name.startswith("FAST")}
    with subprocess.Popen([sys.executable, "-B", *command], env=plain | ros) as node:
        try:
            yield os.environ | ros
        finally:
            node.terminate()


def run(folder, episodes, arms, settings="", **options):
    (folder / "settings.yaml").write_text(f"agent: external\n{settings}")
    flags = ["--config", folder / "settings.yaml", "--arms", arms, "--out", folder / "out"]
    return sbench("run", write(folder / "suite", *episodes), *flags, **options)
