"""Starting and stopping child processes, so that none outlives its parent."""

import ctypes
import signal
import subprocess
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

RUN_ID_VARIABLE = "SBENCH_RUN_ID"

Child = subprocess.Popen[bytes]

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def end_with_parent() -> None:
    """Have Linux send this process SIGTERM when the thread that started it ends."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def interrupt_once(numbers: Collection[signal.Signals]) -> None:
    """Treat these signals as Ctrl-C, once. A second, as launch sends, must not stop the tidying."""

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)


def start_child(command: Sequence[str | Path], log: IO[bytes], **options: Any) -> Child:
    """Start a process in a session of its own, so that Ctrl-C reaches only its parent."""
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **options
    )


def stop_children(children: Collection[Child], grace_s: float) -> None:
    """Send each SIGTERM, and kill those that are left after `grace_s`."""
    try:
        for child in children:
            child.terminate()
        deadline = time.monotonic() + grace_s
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(deadline - time.monotonic())
    finally:
        for child in children:
            child.kill()
            child.wait()
