"""Turns a run's flags and settings file into a checked `Plan`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.config.environment import check_environment
from sbench_ros.config.loading import load_settings
from sbench_ros.config.settings import WITHOUT_MODEL, Settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import unknown
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.policy import recall_policy
from sbench_ros.storage.growing import as_far_as_run, with_earlier_arms
from sbench_ros.storage.manifest import MANIFEST, read_manifest
from sbench_ros.storage.resuming import has_units
from sbench_ros.storage.run_folder import check_folder


def make_plan(
    config: Path | None, out: Path | None, *, server_moved: bool = False, **flags: Any
) -> Plan:
    """Read and check all the input of one run. Nothing is written, started or contacted."""
    settings = read_settings(config, **flags)
    if settings.is_matrix:
        raise InputError(f"{config} has `models` or `planners`; run a matrix with `sbench run`")
    return plan_run(settings, out, server_moved=server_moved)


def read_settings(
    config: Path | None,
    *,
    model: str | Mapping[str, Any] | None = None,
    policy: Mapping[str, Any] | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    policy_url: str | None = None,
    policy_name: str | None = None,
    policy_joints: str | None = None,
    **flags: Any,
) -> Settings:
    """The settings of a run or a matrix, from its file and flags. Raises `InputError`."""
    section, name = (dict(model), None) if isinstance(model, Mapping) else ({}, model)
    named = {"name": name, "base_url": base_url, "api_key_env": api_key_env}
    endpoint = section | {key: value for key, value in named.items() if value}
    served = {"url": policy_url, "name": policy_name, "joints": policy_joints}
    policy = {**(policy or {}), **{k: v for k, v in served.items() if v is not None}} or None
    settings = load_settings(config, {**flags, "model": endpoint or None, "policy": policy})
    if settings.agent in INTERACTIVE:
        raise InputError(f"the {settings.agent} agent is not run this way; see docs/play.md")
    if policy and settings.executor != "vla":
        raise InputError(f"the {settings.executor} executor uses no policy; add --executor vla")
    if endpoint and settings.agent in WITHOUT_MODEL:
        raise InputError(f"the {settings.agent} agent uses no model; add --agent openai")
    return _chosen_cells(settings, endpoint, flags.get("planner"))


def _chosen_cells(settings: Settings, model: Mapping[str, Any], planner: str | None) -> Settings:
    """In a matrix, `--model` and `--planner` choose among the models and the planners."""
    if planner and settings.planners:
        if settings.planner not in settings.planners:
            listed = ", ".join(settings.planners)
            raise InputError(f"--planner: the matrix has {listed}, and not {settings.planner}")
        settings = settings.model_copy(update={"planners": [settings.planner]})
    if not settings.models:
        return settings
    entries = {entry["name"]: entry for entry in settings.models}
    if name := model.get("name"):
        if name not in entries:
            raise InputError(f"--model: {unknown('model of the matrix', name, entries)}")
        entries = {name: entries[name]}
        settings = settings.with_endpoints(e for e in settings.endpoints if e["model"].name == name)
    flags = [f"--{key.replace('_', '-')}" for key in ("base_url", "api_key_env") if key in model]
    if flags and all("base_url" in entry for entry in entries.values()):
        raise InputError(f"{flags[0]}: each model has a base_url of its own; change its entry")
    return settings


def check_settings(settings: Settings) -> None:
    """Raise `InputError` if one run's settings contradict each other or the environment."""
    if settings.agent == "openai" and not settings.model.name:
        raise InputError("--agent openai needs --model, or model.name in a settings file")
    if settings.agent == "external" and settings.planner != "stepwise":
        raise InputError(f"an external agent plans for itself, and not with {settings.planner}")
    if settings.jobs > 1 and "external" in (settings.agent, settings.navigation):
        raise InputError("--jobs: an external agent or navigation server can serve only one graph")
    check_environment(settings.discovery)  # Before the plan, which may import MuJoCo.


def plan_run(
    settings: Settings, out: Path | None, *, server_moved: bool, suite_of: Plan | None = None
) -> Plan:
    """The checked plan of one run. Raises `InputError`."""
    check_settings(settings)
    plan = _with_earlier_arms(Plan(settings, out, server_moved=server_moved, suite_of=suite_of))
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
    settings = with_earlier_arms(settings, earlier)
    return Plan(settings, plan.out, server_moved=plan.server_moved, suite_of=plan)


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
