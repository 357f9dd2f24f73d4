"""`sbench replay --ticks` and `--fork`."""

import itertools
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sbench_ros.cli._replay_flags import ReplayFlags
from sbench_ros.cli.terminal import complain, printable
from sbench_ros.config.credentials import ROLES, moved, secrets_in, with_key_variable
from sbench_ros.config.settings import WITHOUT_MODEL, Settings, load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import refusal
from sbench_ros.core.secrets import is_loopback, without_url_secrets
from sbench_ros.core.topics import TICK
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.replay.fork import Fork, describe
from sbench_ros.scoring.row import Row
from sbench_ros.skills.policy_settings import LEARNED, PolicySettings
from sbench_ros.storage.recording import read_recording
from sbench_ros.storage.stored_run import StoredRun

_CHANGES = ("memory", "agent", "model", "base_url", "api_key_env", "config", "out")
_POLICY_FLAGS = ("policy_url", "policy_name", "policy_joints")


def list_ticks(bag: Path) -> int:
    recording = read_recording(bag, [TICK])
    print("Tick   Step  Trigger        Call")
    for number, tick in enumerate(recording.of(TICK), 1):
        print(printable(f"{number:4}  {tick.step:5}  {tick.trigger:13}  {describe(tick)}"))
    if recording.damage:
        print(printable(recording.damage))
    return 0


def fork(run: StoredRun, row: Row, request: ReplayFlags, command: str) -> int:
    moment = Fork.at(run, row, request.fork or 0)
    try:
        if request.save_memory:
            changes = (*_CHANGES, *_POLICY_FLAGS)
            if extra := next((name for name in changes if getattr(request, name)), ""):
                raise InputError(f"--{extra.replace('_', '-')} does not go with --save-memory")
            moment.save_memory(request.save_memory)
            print(f"The memory at tick {moment.tick} is in {request.save_memory}.")
            print("Edit it, and give --memory in place of --save-memory.")
            return 0
        out = request.out or _free_folder(run.path)
        new = moment.resume(_settings(run, request), request.memory, out, command)
    except UnitFailedError as failure:
        complain(f"the fork failed: {str(failure).partition('; see logs/')[0]}")
        return 1
    print(f"Original: {_result(row)}", f"Fork from tick {moment.tick}: {_result(new)}", sep="\n")
    print("The result is the same." if new.success == row.success else "The result has changed.")
    print(f"The fork is in {out}.")
    return 0


def _result(row: Row) -> str:
    return "success" if row.success else printable(f"failure ({'; '.join(row.faults)})")


def _free_folder(run: Path) -> Path:
    run = run.resolve()
    names = (run.with_name(f"{run.name}-fork-{number}") for number in itertools.count(1))
    return next(path for path in names if not path.exists())


def _settings(run: StoredRun, request: ReplayFlags) -> Settings:
    """The fork's settings: the run's own, with the agent and servers that the flags give.

    The folder may be someone else's, so it names no key, and no server beyond this machine.
    """
    data: dict[str, Any] = run.manifest.settings.model_dump()
    data |= {role: data[role] | {"api_key_env": None} for role in ROLES}
    data["policy"]["api_key_env"] = PolicySettings().api_key_env
    named = {request.base_url, request.policy_url}
    if request.config:
        other = load_settings(request.config, {}).model_dump()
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
    for flag in (flag for flag in _POLICY_FLAGS if getattr(request, flag)):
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
    return settings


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
                f"the run's {section}.{key} is {without_url_secrets(url)}. A fork contacts "
                f"another machine only if you name it: give {flag}"
            )
