"""A benchmark of robot memory. docs/python.md explains these names.

Every node imports this module, the agent's too, so each name is imported only when it is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["IncompleteRunError", "InputError", "Query", "Results", "RunError", "load", "run"]

_MODULES = {
    "IncompleteRunError": "api.errors",
    "InputError": "core.errors",
    "Query": "api.query",
    "Results": "api.results",
    "RunError": "api.errors",
    "load": "api.loading",
    "run": "api.running",
}

if TYPE_CHECKING:
    from sbench_ros.api.errors import IncompleteRunError, RunError
    from sbench_ros.api.loading import load
    from sbench_ros.api.query import Query
    from sbench_ros.api.results import Results
    from sbench_ros.api.running import run
    from sbench_ros.core.errors import InputError
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
