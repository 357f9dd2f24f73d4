"""Builds the plan of an interactive run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sbench_ros.config.environment import check_environment
from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.policy import recall_policy
from sbench_ros.storage.manifest import MANIFEST, read_manifest
from sbench_ros.storage.run_folder import check_folder

# These override a settings file, so that a model's file gives a player the same world.
_FIXED: dict[str, Any] = {
    "planner": "stepwise",
    "clock": "lockstep",
    "done_mode": "vlm",
    "repeats": 1,
    "jobs": 1,
    "bags": "all",  # A player is shown a context from its bag.
    "external_silence_s": 86_400,
}


def interactive_plan(
    agent: str, arm: str, config: Path | None, out: Path | None, flags: Mapping[str, Any]
) -> Plan:
    """Read and check the input, with as many repeats as the folder has. Raises `InputError`."""
    fixed = _FIXED | {"agent": agent, "arms": [arm]}
    if given := sorted(flags.keys() & fixed.keys()):
        raise InputError(f"{given[0]} cannot be set for the {agent} agent")
    settings = load_settings(config, {**flags, **fixed}, without_models=True)
    check_environment(settings.discovery)
    plan = Plan(settings, out)
    plan.out = plan.out.resolve()  # The player may change its working folder.
    if (plan.out / MANIFEST).exists():
        earlier = read_manifest(plan.out).settings
        if earlier.agent == agent and earlier.arm_names != [arm]:
            cause = f"holds the arm {earlier.arm_names[0]}, and not {arm}; choose a new folder"
            raise InputError(f"--out: {plan.out} {cause}")
        for _ in range(1, earlier.repeats):
            plan.add_repeat()
    recall_policy(plan)
    check_folder(plan)
    return plan
