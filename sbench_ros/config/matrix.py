"""The `models` of a matrix, resolved against the `model`, `writer` and `judge` that they share."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.config.credentials import secrets_in, with_key_variable
from sbench_ros.core.document import Problem
from sbench_ros.core.file_models import explain
from sbench_ros.core.secrets import is_same_server

Endpoints = dict[str, Endpoint]  # By section: model, writer and judge.

_SERVER_KEYS = {"name", "base_url", "api_key_env"}


def resolved_models(
    entries: Sequence[Mapping[str, Any]],
    shared: Endpoints,
    own_keys: Mapping[str, Collection[str]],
    *,
    is_rekeyed: bool,
) -> list[Endpoints]:
    """The endpoints of each entry. Raises `Problem`.

    `own_keys` has the keys that the user gave under `writer` and under `judge`. With `is_rekeyed`,
    the shared key replaces those of the entries that use the shared server.
    """
    models: dict[str, Endpoints] = {}
    for index, entry in enumerate(entries):
        try:
            model = _model(entry, shared["model"])
        except Problem as problem:
            raise Problem(("models", index, *problem.place), str(problem)) from None
        if is_rekeyed and "base_url" not in entry:
            model = model.model_copy(update={"api_key_env": shared["model"].api_key_env})
        if model.name in models:
            cause = f"{model.name!r} is listed twice, and rows tell models apart only by name"
            raise Problem(("models", index), cause)
        roles = {role: _role(model, shared[role], keys) for role, keys in own_keys.items()}
        models[model.name] = {"model": model, **roles}
    return list(models.values())


def _model(entry: Mapping[str, Any], shared: Endpoint) -> Endpoint:
    for place, cause in secrets_in({"model": entry}):
        raise Problem(place[1:], cause)
    if not entry.get("name"):
        raise Problem((), "a model needs a name")
    data = shared.model_dump()
    if not is_same_server(str(entry.get("base_url", shared.base_url)), shared.base_url):
        data["api_key_env"] = None  # The shared key is for the shared server.
    try:
        return Endpoint.model_validate(with_key_variable(data | dict(entry)))
    except ValidationError as error:
        raise Problem(*explain(error.errors()[0])) from None


def _role(model: Endpoint, shared: Endpoint, own_keys: Collection[str]) -> Endpoint:
    """A writer or judge. With a name, server or key of its own, it is the same in every cell."""
    if _SERVER_KEYS.isdisjoint(own_keys):
        return model.model_copy(update={key: getattr(shared, key) for key in own_keys})
    return shared if "name" in own_keys else shared.model_copy(update={"name": model.name})
