"""`sbench doctor`: tries each thing that a run needs."""

import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from sbench_ros.config.environment import check_environment, ignored_variables
from sbench_ros.config.loading import load_settings
from sbench_ros.config.settings import Settings
from sbench_ros.core.errors import InputError
from sbench_ros.runner.domain import claim_domain
from sbench_ros.skills.policies.trial import try_one_call
from sbench_ros.skills.policy import PolicyError

_TIME_LIMIT_S = 900  # A house may have to be downloaded.
_SHARED_MEMORY_MB = 56
_MARK = "passed: "
_RUN_STEPS = f"""
import importlib, sys
from sbench_ros.core.errors import InputError
module, function, *arguments = sys.argv[1:]
try:
    for finding in getattr(importlib.import_module(module), function)(*arguments):
        print({_MARK!r} + finding, flush=True)
except InputError as error:
    sys.exit(" ".join(str(error).split()))
"""
_REINSTALL = "Run `make setup`, or install the package again; see docs/install.md."
_GL = "Run `sudo apt-get install libosmesa6`, or set MUJOCO_GL to a back end that works."

_Finding = tuple[str, str, str]


def _probe(environment: dict[str, str], steps: dict[str, str], *call: str) -> Iterator[_Finding]:
    """Run steps, each given with its remedy, in a new process since a failure can be a crash."""
    command = [sys.executable, "-P", "-c", _RUN_STEPS, *call]
    try:
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=_TIME_LIMIT_S
        )
        output = done.stdout
        errors = done.stderr.strip() or f"ended with status {done.returncode}"
    except subprocess.TimeoutExpired as error:
        output, errors = (error.stdout or b"").decode(), f"no answer in {_TIME_LIMIT_S} s"
    passed = [line.removeprefix(_MARK) for line in output.splitlines() if line.startswith(_MARK)]
    for number, ((step, remedy), finding) in enumerate(zip_longest(steps.items(), passed)):
        if number < len(passed):
            yield "ok", step, finding
        elif number == len(passed):
            yield "MISSING", step, f"{errors.strip().splitlines()[-1]} {remedy}".strip()
        else:
            yield "untried", step, ""


def examine(
    config: Path | None,
    world: str | None,
    robot_dir: str | None,
    house: str | None,
    policy: Mapping[str, str | None],
) -> int:
    """Print a line for each check. Returns 1 if anything that is needed is missing."""
    given = {key: value for key, value in policy.items() if value is not None}
    flags = {"world": world, "robot_dir": robot_dir, "policy": given or None}
    settings = load_settings(config, flags)
    check_environment(settings.discovery)
    ignored = ", ".join(ignored_variables(settings.discovery))
    shell = "ok", "environment", f"the graph ignores {ignored}" if ignored else "nothing conflicts"
    findings = chain([shell], _findings(settings.world, settings.robot_dir, house or ""))
    if given or settings.executor == "vla":
        findings = chain(findings, _policy_findings(settings))
    sound = True
    for mark, title, text in findings:
        print(f"{mark:8}{title:15}{text}", flush=True)
        sound = sound and mark != "MISSING"
    print("Ready to run." if sound else "Not ready: mend what is MISSING.")
    return 0 if sound else 1


def _policy_findings(settings: Settings) -> Iterator[_Finding]:
    try:
        yield "ok", "policy", try_one_call(settings.policy, settings.chunks)
    except (InputError, PolicyError) as error:
        yield "MISSING", "policy", f"{error}".rstrip(".") + ". See docs/robot.md."


def _findings(world: str, robot_dir: str, house: str) -> Iterator[_Finding]:
    ours, ros = "sbench_ros.runner.probes", "sbench_ros.nodes.probes"
    dds = "Let the loopback interface carry UDP, and make /dev/shm writable."
    in_world = {"MuJoCo": _GL, "house": "", "loading": "", "rendering": _GL}
    in_world |= {"physics": "", "predicate": ""}
    domain = claim_domain(fall_back=True)
    with domain.claim:
        probe = partial(_probe, os.environ | domain.environment("localhost"))
        yield from probe({"files": _REINSTALL}, ours, "files")
        yield from probe({"ROS 2": _REINSTALL, "DDS": dds}, ros, "ros")
        needs = probe({"MolmoSpaces": "", "robot": ""}, ours, "molmospaces", robot_dir)
        found = list(needs) if world == "molmospaces" else []
        yield from found
        if all(mark == "ok" for mark, _, _ in found):
            yield from probe(in_world, ours, "world", world, robot_dir, house)
        else:
            yield from (("untried", step, "") for step in in_world)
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
