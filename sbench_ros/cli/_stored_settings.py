"""The settings with which a stored run's agent acts again, in a fork or a diagnosis."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sbench_ros.cli._replay_flags import ServerFlags
from sbench_ros.config.credentials import ROLES, moved, secrets_in, with_key_variable
from sbench_ros.config.loading import load_settings
from sbench_ros.config.settings import WITHOUT_MODEL, Settings
from sbench_ros.core.document import read_document
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import key_spelling, refusal
from sbench_ros.core.secrets import is_loopback, without_url_secrets
from sbench_ros.skills.policy_settings import LEARNED, PolicySettings
from sbench_ros.storage.stored_run import StoredRun, open_run

POLICY_FLAGS = ("policy_url", "policy_name", "policy_joints")


def open_with_robot(path: Path, robot_dir: str | None) -> StoredRun:
    """Open a run, with the robot's folder in another place if one is given."""
    run = open_run(path)
    if not robot_dir:
        return run
    settings = run.manifest.settings.model_copy(update={"robot_dir": robot_dir})
    return replace(run, manifest=run.manifest.model_copy(update={"settings": settings}))


def with_arm_code(run: StoredRun, arm: str | None, config: Path | None) -> StoredRun:
    """Let the run import its arms' modules, if the user's own settings file names them too."""
    settings = run.manifest.settings
    used = {spec.use for spec in settings.arms if spec.module and arm in (None, spec.name)}
    if not config:
        return run
    own = load_settings(config, {}).arm_choices
    if unnamed := used - {spec.use for spec in own.specs}:
        raise InputError(f"--config: the run uses {min(unnamed)}, and the file's arms do not")
    for spec in (spec for spec in settings.arms if arm in (None, spec.name)):
        if any(other.name == spec.name and other != spec for other in own.specs):
            cause = "A stored memory keeps its settings; compare others with `sbench run`"
            raise InputError(
                f"--config: the run's {spec.name} is {spec.model_dump_json()}. {cause}"
            )
    settings = settings.with_arm_folders(own.folders)
    return replace(run, manifest=run.manifest.model_copy(update={"settings": settings}))


def stored_settings(run: StoredRun, request: ServerFlags) -> Settings:
    """The run's own settings, with the agent and servers that the flags give.

    The folder may be someone else's, so it names no key, and no server beyond this machine.
    """
    data: dict[str, Any] = run.manifest.settings.model_dump()
    data |= {role: data[role] | {"api_key_env": None} for role in ROLES}
    data["policy"]["api_key_env"] = PolicySettings().api_key_env
    named = {request.base_url, request.policy_url}
    # Of a matrix's file, the cell that has the model.
    name, cells = request.model or data["model"]["name"], load_settings(request.config, {}).cells
    if len({cell.model.name for cell in cells}) > 1:
        cells = [cell for cell in cells if cell.model.name == name]
        if not cells:
            raise InputError(f"--config: {name!r} is not among its models; choose with --model")
    other = cells[0].model_dump()
    if request.config and _has_more_than_arms(request.config):
        data |= {key: other[key] for key in (*ROLES, "prices")}
        data["policy"]["api_key_env"] = other["policy"]["api_key_env"]
        named |= {other[role]["base_url"] for role in ROLES}
        # The default agent is no choice of a file that names a model.
        if other["agent"] not in WITHOUT_MODEL or not other["model"]["name"]:
            data["agent"] = other["agent"]
    data["agent"] = request.agent or data["agent"]
    flags = {"name": "model", "base_url": "base_url", "api_key_env": "api_key_env"}
    asked = {key: value for key, flag in flags.items() if (value := getattr(request, flag))}
    planner = data["model"]
    for role in ROLES:  # A role that had a model or a server of its own keeps it.
        own = data[role]
        shares = {key: own[key] == planner[key] for key in ("name", "base_url")}
        changes = {k: v for k, v in asked.items() if shares.get(k, shares["base_url"])}
        data[role] = with_key_variable(own | moved(own, changes))
    if request.policy_url:  # What was learned of the run's server says nothing of this one.
        data["policy"] |= dict.fromkeys(LEARNED - {"joints"})
    for flag in (flag for flag in POLICY_FLAGS if getattr(request, flag)):
        if data["executor"] != "vla":
            cause = f"the {data['executor']} executor uses no policy"
            raise InputError(f"--{flag.replace('_', '-')}: {cause}")
        data["policy"][flag.removeprefix("policy_")] = getattr(request, flag)
    _require_named_servers(data, named)
    try:
        settings = Settings.model_validate(data)
    except ValidationError as error:
        raise refusal(error, lambda place, cause: f"{'.'.join(map(str, place))}: {cause}") from None
    if (asked or (request.config and settings.model.name)) and settings.agent in WITHOUT_MODEL:
        raise InputError(f"the {settings.agent} agent uses no model; add --agent openai")
    if settings.agent == "openai" and not settings.model.name:
        raise InputError("--agent openai needs --model, or model.name in a settings file")
    return settings.with_arm_folders(run.manifest.settings.arm_choices.folders)


def _has_more_than_arms(config: Path) -> bool:
    """False for a file that is given only to name the arms, and so says nothing of the agent."""
    keys = (
        {key_spelling(key) for key in read_document(config).data} if config.is_file() else {"agent"}
    )
    return not keys.isdisjoint({"agent", "policy", "prices", *ROLES})


def _require_named_servers(data: dict[str, Any], named: set[str | None]) -> None:
    """Refuse a server that only the run folder names, unless it is on this machine."""
    used = {role: "base_url" for role in ROLES if data["agent"] not in WITHOUT_MODEL}
    used |= {"policy": "url"} if data["executor"] == "vla" else {}
    for place, cause in secrets_in({section: data[section] for section in used}):
        raise InputError(f"{'.'.join(map(str, place))}: {cause}")
    for section, key in used.items():
        url = data[section][key]
        if url not in named and (not is_loopback(url) or "$" in url):
            flag = {"model": "--base-url", "policy": "--policy-url"}.get(section, "--config")
            raise InputError(
                f"the run's {section}.{key} is {without_url_secrets(url)}. Another machine is "
                f"contacted only if you name it: give {flag}"
            )
