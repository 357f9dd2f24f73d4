"""Turns a run's flags and settings file into a checked `Plan`."""

import json
from pathlib import Path
from typing import Any

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.config.environment import check_environment
from sbench_ros.config.settings import WITHOUT_MODEL, load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.policy import recall_policy
from sbench_ros.storage.growing import as_far_as_run, with_earlier_arms
from sbench_ros.storage.manifest import MANIFEST, read_manifest
from sbench_ros.storage.resuming import has_units
from sbench_ros.storage.run_folder import check_folder


def make_plan(
    config: Path | None,
    out: Path | None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    policy_url: str | None = None,
    policy_name: str | None = None,
    policy_joints: str | None = None,
    server_moved: bool = False,
    **flags: Any,
) -> Plan:
    """Read and check all the input. Nothing is written, started or contacted."""
    named = {"name": model, "base_url": base_url, "api_key_env": api_key_env}
    endpoint = {key: value for key, value in named.items() if value}
    served = {"url": policy_url, "name": policy_name, "joints": policy_joints}
    policy = {key: value for key, value in served.items() if value is not None} or None
    settings = load_settings(config, {**flags, "model": endpoint or None, "policy": policy})
    if settings.agent in INTERACTIVE:
        raise InputError(f"the {settings.agent} agent is not run this way; see docs/play.md")
    if policy and settings.executor != "vla":
        raise InputError(f"the {settings.executor} executor uses no policy; add --executor vla")
    if endpoint and settings.agent in WITHOUT_MODEL:
        raise InputError(f"the {settings.agent} agent uses no model; add --agent openai")
    if settings.agent == "openai" and not settings.model.name:
        raise InputError("--agent openai needs --model, or model.name in a settings file")
    if settings.agent == "external" and settings.planner != "stepwise":
        raise InputError(f"an external agent plans for itself, and not with {settings.planner}")
    if settings.jobs > 1 and "external" in (settings.agent, settings.navigation):
        raise InputError("--jobs: an external agent or navigation server can serve only one graph")
    check_environment(settings.discovery)  # Before the plan, which may import MuJoCo.
    plan = _with_earlier_arms(Plan(settings, out, server_moved=server_moved))
    if all(map(plan.graph.why_not_run, names := settings.arm_names)):
        raise InputError(f"--arms {names[0]}: {plan.graph.why_not_run(names[0])}")
    recall_policy(plan)
    check_folder(plan)
    if settings.max_cost is not None and plan.graph.prices is not None:
        _require_prices(plan)
    return plan


def _with_earlier_arms(plan: Plan) -> Plan:
    """Complete a plan that names only the arms to add to its folder's run."""
    if not (has_units(plan) and (plan.out / MANIFEST).exists()):
        return plan
    earlier, settings = read_manifest(plan.out), plan.settings
    has_same_rows = earlier.episodes == plan.manifest.episodes
    has_same_rows &= earlier.settings.repeats == settings.repeats
    earlier = as_far_as_run(earlier, plan.out)
    names = earlier.settings.arm_names
    if not has_same_rows or settings.arm_names[: len(names)] == names:
        return plan
    return Plan(with_earlier_arms(settings, earlier), plan.out, server_moved=plan.server_moved)


def _require_prices(plan: Plan) -> None:
    for role, endpoint in plan.graph.endpoints.items():
        name = endpoint.name
        if name in plan.settings.prices or (role == "judge" and not plan.graph.watches):
            continue
        if not name:
            raise InputError("--max-cost needs --model, and that model's entry under prices")
        entry = f"prices: {{{json.dumps(name)}: {{prompt: USD, completion: USD}}}}"
        raise InputError(
            f"--max-cost: {name!r}, the {role}'s model, has no price. "
            f"In a settings file, give its dollars for a million tokens: {entry}"
        )
