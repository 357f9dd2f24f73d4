"""Loads a run's settings: config/default.yaml, then a settings file, then flags."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import (
    TypeAdapter,
    ValidationError,
)

from sbench_ros.agent.baselines.external import EXTERNAL
from sbench_ros.config.arm_settings import resolved_arms
from sbench_ros.config.credentials import ROLES, moved, secrets_in, with_key_variable
from sbench_ros.config.matrix import resolved_models
from sbench_ros.config.setting_types import (
    Arms,
    without_none,
)
from sbench_ros.config.settings import WITHOUT_MODEL, Settings
from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.document import Document, Place, Problem, read_document
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import (
    key_spelling,
    refusal,
)
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.episodes.named_suites import NAMES
from sbench_ros.memory.spec import ArmSpec

_FLAGS = {("model", "name"): "--model", ("model", "base_url"): "--base-url"}
_FLAGS |= {("model", "api_key_env"): "--api-key-env"}
_FLAGS |= {("policy", "url"): "--policy-url", ("policy", "protocol"): "--protocol"}
_FLAGS |= {("policy", "name"): "--policy-name", ("policy", "joints"): "--policy-joints"}
# The sections whose keys a layer overrides one by one.
_SECTIONS = ("model", "policy")
_OF_MODELS = {*ROLES, "models", "planners", "arms", "prices", "max_cost"}
_MOST_COMBINATIONS = 10_000  # In a matrix. It is what one run's arms and repeats allow.


def load_settings(
    config: Path | None, flags: Mapping[str, Any], *, without_models: bool = False
) -> Settings:
    """Merge the defaults, a settings file and flags, and validate the result.

    Flags are keyed like the file, and None where not given. `without_models` ignores the file's
    models, arms and prices, for a run that only borrows its world. Raises `InputError`.
    """
    defaults = read_document(share_folder() / "config" / "default.yaml")
    file = read_document(_find(config)) if config else Document("", {})
    if not isinstance(file.data, dict):
        raise InputError(file.describe((), "expected keys with values"))
    if without_models:
        kept = {k: v for k, v in file.data.items() if key_spelling(k) not in _OF_MODELS}
        file = replace(file, data=kept)
    data = _merged(defaults.data, without_none(file.data))
    if file.has(("model", "base_url")) and isinstance(data["model"], dict) and flags.get("model"):
        flags = {**flags, "model": moved(data["model"], flags["model"])}
    given = without_none(flags)
    data = _merged(data, given)
    has_arms = "arms" in map(key_spelling, without_none(file.data) | given)
    if fold(str(data["agent"])) == EXTERNAL and not has_arms:
        data["arms"] = [EXTERNAL]  # Rows must not bear the names of memories that were not run.
    model = data["model"] if isinstance(data["model"], dict) else defaults.data["model"]
    own_keys = {role: {*map(key_spelling, _keys(data[role]))} for role in ("writer", "judge")}
    data |= {role: _role(model, data[role]) for role in own_keys}
    data |= {role: with_key_variable(data[role]) for role in ROLES if isinstance(data[role], dict)}
    describe = partial(_describe, file, given)
    if unsafe := dict.fromkeys(describe(*secret) for secret in secrets_in(data)):
        raise InputError("\n".join(unsafe))
    try:
        settings = Settings.model_validate(data)
    except ValidationError as error:
        raise refusal(error, describe) from None
    try:
        defined = _defined_arms(file) if "arms" in given else []
        arms = resolved_arms(settings.arms, defined, are_labels=settings.is_external)
        shared = {role: getattr(settings, role) for role in ROLES}
        # A flag has named the shared server's key, or has moved that server to another host.
        is_rekeyed = "api_key_env" in _keys(given.get("model"))
        models = resolved_models(settings.models, shared, own_keys, is_rekeyed=is_rekeyed)
        settings = settings.with_endpoints(models)
        _check_matrix(settings, file, given)
    except Problem as problem:
        raise InputError(describe(problem.place, str(problem))) from None

    def located(key: str, path: str) -> str:
        """Resolve a path, which in a settings file is relative to that file."""
        folder = Path() if flags.get(key) else Path(file.source).parent
        is_named = key == "episodes" and path in NAMES and not (folder / path).exists()
        return path if is_named or not path else str(folder / Path(path).expanduser())

    episodes = [located("episodes", path) for path in settings.episodes]
    robot_dir = located("robot_dir", settings.robot_dir)
    settings = settings.model_copy(
        update={"episodes": episodes, "robot_dir": robot_dir, "arms": arms}
    )
    return settings.with_arm_folders(str(f.resolve()) for f in (Path(file.source).parent, Path()))


def _describe(file: Document, given: Mapping[str, Any], place: Place, cause: str) -> str:
    """An error's text, which begins with the flag, or the file and line, that gave the value."""
    is_given = len(place) > 1 and place[1] in _keys(given.get(str(place[0])))
    if place[0] in ("writer", "judge") and not (is_given or file.has(place[:2])):
        place = ("model", *place[1:]) if len(place) > 1 else place
    if place[:2] in _FLAGS and place[1] in given.get(str(place[0]), ()):
        return f"{_FLAGS[str(place[0]), str(place[1])]}: {cause}"
    if is_given or (place[0] in ("models", "planners") and place[0] in given):
        return Document("").describe(place, cause)  # From Python, which can give any key.
    if place[0] not in _SECTIONS and place[0] in given:
        return f"--{str(place[0]).replace('_', '-')}: {cause}"
    return file.describe(place, cause)


def _check_matrix(settings: Settings, file: Document, flags: Mapping[str, Any]) -> None:
    """Raise `Problem` if a matrix contradicts its file, or is too large."""
    written = {key_spelling(key) for key in without_none(file.data)} - flags.keys()
    if {"planner", "planners"} <= written:
        raise Problem(("planners",), "give `planner` or `planners`, and not both")
    if "models" in written and settings.model.name and "name" not in _keys(flags.get("model")):
        raise Problem(("model", "name"), "beside `models`, `model` has only what they share")
    if settings.models and settings.agent in WITHOUT_MODEL:
        raise Problem(("models",), f"the {settings.agent} agent uses no model; set `agent: openai`")
    sizes = len(settings.cells), len(settings.arms), settings.repeats
    if math.prod(sizes) > _MOST_COMBINATIONS:
        cause = "{} cells, {} arms and {} repeats".format(*sizes)
        cause += f" play each episode {math.prod(sizes):,} times"
        place = ("models" if settings.models else "planners",)
        raise Problem(place, f"{cause}; the limit is {_MOST_COMBINATIONS:,}")


def _keys(section: Any) -> Collection[str]:
    return section.keys() if isinstance(section, Mapping) else ()


def _defined_arms(file: Document) -> list[ArmSpec]:
    """The file's own arms, among which a flag may choose."""
    listed = [v for key, v in file.data.items() if key_spelling(key) == "arms" and v is not None]
    try:
        return TypeAdapter(Arms).validate_python(listed[0]) if listed else []
    except ValidationError as error:
        raise refusal(error, lambda place, cause: file.describe(("arms", *place), cause)) from None


def _find(config: Path) -> Path:
    """Find a settings file by its path, or by the name of a preset in config/."""
    if (config.exists() and not config.is_dir()) or len(config.parts) > 1:
        return config
    shipped = {path.stem: path for path in sorted((share_folder() / "config").glob("*.yaml"))}
    if config.stem not in shipped:
        raise InputError(f"--config: no such file, and {unknown('preset', config.stem, shipped)}")
    return shipped[config.stem]


def _role(model: Mapping[str, Any], own: Any) -> Any:
    """The model's settings, overridden by those that a role has of its own."""
    if not isinstance(own, Mapping):
        return own
    keyed = dict(model) | moved(model, {key_spelling(key): value for key, value in own.items()})
    return _merged({**model, "api_key_env": keyed["api_key_env"]}, own)


def _merged(base: Mapping[str, Any], layer: Any) -> Any:
    """Override values with a layer's, key by key also within a section."""
    if not isinstance(layer, Mapping):
        return layer
    merged = dict(base)
    for key, value in layer.items():
        name = key_spelling(key) if key_spelling(key) in base else key
        is_section = name in _SECTIONS and isinstance(base.get(name), Mapping)
        merged[name] = _merged(base[name], value) if is_section else value
    return merged
