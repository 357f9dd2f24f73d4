"""A server's list of models, and what it says of one."""

from dataclasses import dataclass
from typing import Any

from sbench_ros.agent.llm.openai._http import Connection, HttpResponse

TIMEOUT_S = 10.0

_FINAL = (200, 400, 403, 404, 405, 501)  # It gives its list, or has none for this key.
_WINDOW_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length")


def listed_models(listing: HttpResponse) -> dict[str, dict[str, Any]]:
    """The entries of a response to `GET /models`, by name."""
    models = listing.json.get("data") if isinstance(listing.json, dict) else listing.json
    if listing.status != 200 or not isinstance(models, list):
        return {}
    return {m["id"]: m for m in models if isinstance(m, dict) and isinstance(m.get("id"), str)}


def entry_for(name: str, models: dict[str, dict[str, Any]]) -> dict[str, Any] | None:
    """A model's entry. Ollama lists NAME as NAME:latest, and Gemini as models/NAME."""
    spellings = (name, f"{name}:latest", f"models/{name}", name.removeprefix("models/"))
    return next((models[spelling] for spelling in spellings if spelling in models), None)


@dataclass(frozen=True)
class ServedModel:
    """What a server says of the model behind a name."""

    weights: dict[str, Any]  # vLLM gives their path, and llama.cpp their size.
    window: int | None


def served_model(connection: Connection, name: str) -> ServedModel | None:
    """None if the server may have a list, and did not give it."""
    listing = connection.send("models", None, TIMEOUT_S)
    if listing.status not in _FINAL:  # Once more, as a sound server fails now and then.
        listing = connection.send("models", None, TIMEOUT_S)
    if listing.status not in _FINAL:
        return None
    entry = _entry_in(listing, name)
    is_ollama = entry.get("owned_by") == "library"  # To others, `created` can be the present time.
    weights = {key: entry.get(key) for key in ("id", "root", "meta", *["created"] * is_ollama)}
    return ServedModel(weights, _window_of(entry, connection))


def served_window(connection: Connection, name: str) -> int | None:
    """How many tokens the prompt and the reply may have together, if the server says."""
    return _window_of(_entry_in(connection.send("models", None, TIMEOUT_S), name), connection)


def _entry_in(listing: HttpResponse, name: str) -> dict[str, Any]:
    models = listed_models(listing)
    return entry_for(name, models) or (next(iter(models.values())) if len(models) == 1 else {})


def _window_of(entry: dict[str, Any], connection: Connection) -> int | None:
    if entry.get("owned_by") == "llamacpp":  # It lists the window that the model was trained with.
        match connection.send("../props", None, TIMEOUT_S).json:
            case {"default_generation_settings": {"n_ctx": int(window)}} if window > 0:
                return window
    windows = (entry.get(key) for key in _WINDOW_KEYS)
    return next((window for window in windows if isinstance(window, int) and window > 0), None)
