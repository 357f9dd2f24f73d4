"""`sbench doctor`: tries each thing that a run needs."""

import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.runs._domain import claim_domain

_TIME_LIMIT_S = 120
_SHARED_MEMORY_MB = 56


@dataclass(frozen=True)
class _Probe:
    """A function of a module, called in a process of its own since a failure can be a crash."""

    title: str
    module: str
    function: str
    remedy: str


_REINSTALL = "Run `make setup`, or install the package again; see docs/install.md."
_PROBES = (
    _Probe("files", "sbench_ros.runs._probes", "files", _REINSTALL),
    _Probe("ROS 2", "sbench_ros.nodes._probes", "interfaces", _REINSTALL),
    _Probe(
        "DDS",
        "sbench_ros.nodes._probes",
        "round_trip",
        "Let the loopback interface carry UDP, and check RMW_IMPLEMENTATION.",
    ),
    _Probe("physics", "sbench_ros.runs._probes", "physics", _REINSTALL),
    _Probe(
        "rendering",
        "sbench_ros.runs._probes",
        "rendering",
        "Run `sudo apt-get install libosmesa6`, or set MUJOCO_GL to a back end that works.",
    ),
)


def examine() -> int:
    """Print a line for each check. Returns 1 if anything that is needed is missing."""
    sound = True
    for mark, title, text in _findings():
        print(f"{mark:8}{title:15}{text}", flush=True)
        sound = sound and mark != "MISSING"
    print("Ready to run." if sound else "Not ready: mend what is MISSING.")
    return 0 if sound else 1


def _findings() -> Iterator[tuple[str, str, str]]:
    domain = claim_domain(fall_back=True)
    with domain.claim:
        for probe in _PROBES:
            environment = os.environ | domain.environment("localhost")
            worked, text = _try(probe, environment)
            yield ("ok", probe.title, text) if worked else ("MISSING", probe.title, text)
    free = shutil.disk_usage("/dev/shm").free // 2**20 if Path("/dev/shm").is_dir() else 0
    if free >= _SHARED_MEMORY_MB:
        yield "ok", "shared memory", f"{free} MB free"
    else:
        advice = f"a graph needs {_SHARED_MEMORY_MB}. In Docker, pass --shm-size=256m."
        yield "MISSING", "shared memory", f"{free} MB free in /dev/shm; {advice}"
    if importlib.util.find_spec("launch_ros"):
        yield "ok", "ros2 launch", "launch_ros is installed"
    else:
        yield "absent", "ros2 launch", "needs a ROS 2 install; `sbench run` does not"


def _try(probe: _Probe, environment: dict[str, str]) -> tuple[bool, str]:
    code = f"from {probe.module} import {probe.function}; print({probe.function}())"
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", code],
            env=environment,
            capture_output=True,
            text=True,
            timeout=_TIME_LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {_TIME_LIMIT_S} s. {probe.remedy}"
    if done.returncode == 0:
        return True, done.stdout.strip()
    lines = done.stderr.strip().splitlines() or [f"ended with status {done.returncode}"]
    return False, f"{probe.remedy} ({lines[-1]})"
