"""Runs MolmoSpaces' resource manager narrowly, quietly and with time limits.

Left to itself it fetches every robot and benchmark first, waits for ever on a dead network, and
leaves a folder behind that makes it refuse the next attempt.
"""

import io
import json
import logging
import os
import queue
import shutil
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sbench_ros.core.errors import InputError
from sbench_ros.world.backends.molmospaces.install_check import check_install, incomplete

_ANSWER_SECONDS = 8.0
_STALL_SECONDS = 30.0


@contextmanager
def resource_manager(what: str, sources: Mapping[str, Sequence[str]]) -> Iterator[Any]:
    """MolmoSpaces' manager, set up with only these sources. Any failure is an `InputError`."""
    check_install()
    try:
        from molmo_spaces import molmo_spaces_constants as constants
        from molmospaces_resources import remote_storage, setup_utils
    except ImportError as error:
        raise incomplete(error) from error
    known = constants.DATA_TYPE_TO_SOURCE_TO_VERSION
    wanted = {kind: {name: known[kind][name] for name in sources.get(kind, ())} for kind in known}
    network = _Network(remote_storage.requests)
    with ExitStack() as stack:
        stack.enter_context(patch.dict(known, wanted))
        stack.enter_context(patch.object(constants, "_RESOURCE_MANAGER", None))
        # It would hand out a manager again even if its set-up had failed.
        stack.enter_context(patch.dict(setup_utils._RESOURCE_MANAGERS, clear=True))
        stack.enter_context(patch.object(remote_storage, "requests", network))
        stack.enter_context(_quiet())
        try:
            stack.enter_context(_without_remnants(constants.DATA_CACHE_DIR, wanted))
            yield constants.get_resource_manager(force_post_setup=True)
        except InputError:
            raise
        except Exception as error:  # It reports by assertions and by many built-in types.
            cause = network.failure or f"{type(error).__name__}: {error}"
            raise InputError(
                f"cannot install {what} into {constants.DATA_CACHE_DIR}: {cause}"
            ) from error


class _Network:
    """Replaces `requests` in the manager. Once the network is down, every call fails at once."""

    def __init__(self, requests: Any) -> None:
        self._requests = requests
        self._down = False
        self.failure = ""

    def get(self, url: str, **options: Any) -> Any:
        response = None if self._down else self._ask(url, options)
        if response is None:
            self._down = True
            self.failure = (
                "MolmoSpaces' download server cannot be reached. Check the network, or copy that "
                "folder from a machine that has the files."
            )
            raise ConnectionError(self.failure)
        if not response.ok:
            self.failure = f"the download server answered HTTP {response.status_code} for {url}"
        return response

    def _ask(self, url: str, options: Mapping[str, Any]) -> Any:
        answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        limited = {**options, "stream": True, "timeout": _STALL_SECONDS}

        def ask() -> None:
            try:
                answers.put(self._requests.get(url, **limited))
            except OSError:
                answers.put(None)

        # In a thread, because no time-out of `requests` covers the name lookup.
        threading.Thread(target=ask, daemon=True).start()
        try:
            return answers.get(timeout=_ANSWER_SECONDS)
        except queue.Empty:
            return None


@contextmanager
def _without_remnants(cache: Path, wanted: Mapping[str, Mapping[str, str]]) -> Iterator[None]:
    """Afterwards, remove the folders that this attempt began and did not finish."""
    from filelock import FileLock
    from molmospaces_resources.constants import LOCAL_MANIFEST_NAME

    cache.mkdir(parents=True, exist_ok=True)
    # Held throughout, so that an unfinished folder is not another run's download.
    with FileLock(cache / ".sbench.lock") if os.access(cache, os.W_OK) else nullcontext():
        absent = [
            (kind, name, version)
            for kind, versions in wanted.items()
            for name, version in versions.items()
            if not (cache / kind / name / version).exists()
        ]
        try:
            yield
        finally:
            manifest = cache / LOCAL_MANIFEST_NAME
            finished = json.loads(manifest.read_text()) if manifest.exists() else {}
            for kind, name, version in absent:
                if version not in finished.get(kind, {}).get(name, ()):
                    shutil.rmtree(cache / kind / name / version, ignore_errors=True)


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the manager, but for its progress bars on a terminal."""
    with (
        patch.object(logging.getLogger("molmospaces_resources"), "disabled", True),
        redirect_stdout(io.StringIO()),
        redirect_stderr(sys.stderr if sys.stderr.isatty() else io.StringIO()),
    ):
        yield
