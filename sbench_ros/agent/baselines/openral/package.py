"""Imports the real OpenRAL, at the version that we know and with no telemetry."""

import os
import sys
from functools import cache
from importlib import metadata

from sbench_ros.core.errors import InputError

VERSION = "0.3.1"
_DISTRIBUTION = "openral-reasoner"
_INSTALL = "`make openral`, or `pip install '.[openral]'` in the clone"


def why_absent() -> str:
    """What stands in the way of using OpenRAL, and the remedy. Empty if nothing does."""
    if sys.version_info[:2] != (3, 12):
        return (
            f"OpenRAL needs Python 3.12, and this is {sys.version_info[0]}.{sys.version_info[1]}. "
            f"In an environment with 3.12, install it with {_INSTALL}."
        )
    try:
        found = metadata.version(_DISTRIBUTION)
    except metadata.PackageNotFoundError:
        return f"OpenRAL is not installed. Install it with {_INSTALL}."
    if found != VERSION:
        return f"{_DISTRIBUTION} is {found}, not {VERSION}. Install that with {_INSTALL}."
    return ""


@cache
def load() -> None:
    """Import OpenRAL. Call this before any import of its modules. Raises `InputError`."""
    if cause := why_absent():
        raise InputError(cause)
    # OpenTelemetry reads these on import, and loads whatever plug-ins they name.
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OTEL_")}
    try:
        import structlog
        from openral_observability import tracing
        from openral_reasoner import core
        from opentelemetry.trace import NoOpTracer
    except ImportError as error:
        raise InputError(f"OpenRAL cannot be imported ({error}). Repeat {_INSTALL}.") from None
    finally:
        os.environ.update(hidden)
    # Spans and log lines quote the user's request. They must not reach a provider or a handler
    # that something else in this process has set up, and ticks are recorded in the bag anyway.
    tracing._tracer = NoOpTracer
    core.log = structlog.wrap_logger(structlog.ReturnLogger(), processors=[])
