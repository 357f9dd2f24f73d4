"""Which key goes to which server, and the check that settings hold no secret."""

from collections.abc import Iterator, Mapping
from typing import Any

from sbench_ros.core.document import Place
from sbench_ros.core.file_models import key_spelling
from sbench_ros.core.secrets import (
    check_url,
    check_variable_name,
    default_key_variable,
    has_key,
    is_loopback,
    is_same_server,
)

ROLES = ("model", "writer", "judge")

_SECRET_FIELDS = ("api_key", "apikey", "x_api_key", "authorization", "access_token", "password")


def secrets_in(settings: Mapping[str, Any]) -> Iterator[tuple[Place, str]]:
    """Yield the place and the problem of each unsafe value in unvalidated settings."""
    for section in (*ROLES, "policy"):
        values = settings.get(section)
        for key, value in values.items() if isinstance(values, Mapping) else ():
            try:
                _check(key_spelling(key), value)
            except ValueError as error:
                yield (section, key), str(error)


def moved(endpoint: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return an endpoint's changes, dropping its key if they point it at another host."""
    url = changes.get("base_url")
    is_elsewhere = isinstance(url, str) and not is_loopback(url)
    is_elsewhere = is_elsewhere and not is_same_server(str(url), str(endpoint.get("base_url")))
    return {"api_key_env": None, **changes} if is_elsewhere else dict(changes)


def with_key_variable(endpoint: Mapping[str, Any]) -> dict[str, Any]:
    """Return the endpoint with `api_key_env` set, by default from its address."""
    if endpoint.get("api_key_env") is not None:
        return dict(endpoint)
    return {**endpoint, "api_key_env": default_key_variable(str(endpoint.get("base_url")))}


def _check(key: str, value: Any) -> None:
    if key == "extra_body" and _has_secret_field(value):
        raise ValueError("is stored with the run, so it cannot hold a key; use api_key_env")
    if value is None:
        return
    text = value if isinstance(value, str) else "?"
    if key == "base_url":
        check_url(text, ("http", "https"), "http://127.0.0.1:8000/v1")
    elif key == "url":
        check_url(text.strip(), ("ws", "wss"), "ws://HOST:PORT or wss://HOST:PORT")
    elif key == "api_key_env":
        check_variable_name(text)


def _has_secret_field(value: Any) -> bool:
    if isinstance(value, Mapping):
        is_named = any(key_spelling(key) in _SECRET_FIELDS for key in value)
        return is_named or _has_secret_field(list(value.values()))
    if isinstance(value, list):
        return any(map(_has_secret_field, value))
    return isinstance(value, str) and has_key(value)
