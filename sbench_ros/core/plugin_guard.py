"""Turns a fault in another package's code into an error of one unit, which names that code."""

import os
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial, wraps
from numbers import Real
from pathlib import Path
from typing import Any

from sbench_ros.core.model import Model, ModelError, ModelReply, ModelRequest, Picture

_Check = Callable[[Any], Any]

_THREAD = "sbench-arm"
_RESERVED = ("memory.json", "pending.json", "scratch.zip")


def guarded(plugin: type, group: str, title: str) -> type:
    """A subclass whose methods raise nothing but `ModelError`, and return what they should."""
    checks: dict[str, dict[str, _Check | None]] = {
        "arms": dict.fromkeys(("write", "write_many", "load", "close"))
        | {"read": _parts, "recall": _parts, "save": _files, "use": _text},
        "agents": {"check": None, "model": partial(_GuardedModel, title=title)},
        "rewards": {"progress": _number},
    }
    if not getattr(plugin, "selects", True):
        del checks["arms"]["recall"]
    on_thread = _on_one_thread if group == "arms" else lambda method: method
    methods = {
        name: on_thread(_guard(method, f"{title}, in {name},", check))
        for name, check in {"__init__": None, **checks[group]}.items()
        if callable(method := getattr(plugin, name, None))
    }
    return type(plugin.__name__, (plugin,), methods)


def _on_one_thread(method: Callable[..., Any]) -> Callable[..., Any]:
    """An arm may hold what only one thread can use, such as a connection to SQLite."""

    @wraps(method)
    def call(*arguments: Any, **named: Any) -> Any:
        if threading.current_thread().name.startswith(_THREAD):
            return method(*arguments, **named)
        return _worker(os.getpid()).submit(method, *arguments, **named).result()

    return call


@cache
def _worker(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, _THREAD)


class _WrongResult(Exception):
    pass


class _GuardedModel:
    def __init__(self, model: Model, title: str) -> None:
        self._complete = _guard(model.complete, f"{title}, in complete,", _reply)

    def complete(self, request: ModelRequest) -> ModelReply:
        reply: ModelReply = self._complete(request)
        return reply


def _guard(method: Callable[..., Any], where: str, check: _Check | None) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            result = method(*arguments, **named)
            return check(result) if check else result
        except ModelError:
            raise
        except _WrongResult as error:
            raise ModelError(f"{where} must return {error}") from None
        except (Exception, SystemExit) as error:
            if "SBENCH_SUPERVISOR" in os.environ:  # In a node, whose output goes to logs/.
                traceback.print_exc()
            frames = traceback.extract_tb(error.__traceback__)
            frame = [f for f in frames if f.filename == frames[:2][-1].filename][
                -1
            ]  # In its own file.
            cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            raise ModelError(f"{where} raised {cause} ({place})") from error

    return call


def _require(result: Any, is_right: bool, what: str) -> Any:
    if not is_right:
        raise _WrongResult(f"{what}, and not {ascii(result)[:60]}")
    return result


def _parts(result: Any) -> Any:
    is_list = isinstance(result, list | tuple) and all(isinstance(p, str | Picture) for p in result)
    return _require(result, is_list, "a list of strings and pictures")


def _files(result: Any) -> Any:
    is_files = isinstance(result, Mapping) and all(
        isinstance(name, str) and isinstance(data, bytes) for name, data in result.items()
    )
    _require(result, is_files, "a mapping from file names to bytes")
    for name in filter(result.__contains__, _RESERVED):
        raise _WrongResult(f"no file named {name}, which the harness writes")
    return result


def _text(result: Any) -> Any:
    return _require(result, isinstance(result, str), "a string")


def _number(result: Any) -> Any:
    return _require(result, isinstance(result, Real), "a number")


def _reply(result: Any) -> Any:
    is_reply = isinstance(result, ModelReply) and isinstance(result.message, dict)
    return _require(result, is_reply, "a ModelReply whose message is a dict")
