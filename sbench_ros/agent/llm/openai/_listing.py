"""A server's list of models, and what it says of one."""

from typing import Any

from sbench_ros.agent.llm.openai._http import Connection, HttpResponse

TIMEOUT_S = 10.0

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


def served_weights(connection: Connection, name: str) -> dict[str, Any]:
    """What the server says of the weights behind a name: vLLM their path, llama.cpp their size."""
    entry = _served_entry(connection, name)
    is_ollama = entry.get("owned_by") == "library"  # To others, `created` can be the present time.
    return {key: entry.get(key) for key in ("id", "root", "meta", *["created"] * is_ollama)}


def _served_entry(connection: Connection, name: str) -> dict[str, Any]:
    models = listed_models(connection.send("models", None, TIMEOUT_S))
    return entry_for(name, models) or (next(iter(models.values())) if len(models) == 1 else {})


def served_window(connection: Connection, name: str) -> int | None:
    """How many tokens the prompt and the reply may have together, if the server says."""
    entry = _served_entry(connection, name)
    if entry.get("owned_by") == "llamacpp":  # It lists the window that the model was trained with.
        match connection.send("../props", None, TIMEOUT_S).json:
            case {"default_generation_settings": {"n_ctx": int(window)}} if window > 0:
                return window
    windows = (entry.get(key) for key in _WINDOW_KEYS)
    return next((window for window in windows if isinstance(window, int) and window > 0), None)
