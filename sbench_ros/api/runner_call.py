"""Starts the runner as a child process, and turns its reply into a result or an exception.

A run sets environment variables, signal handlers and `sys.path`, forks, and starts DDS with a
profile that a process reads only once. In a process of its own, none of that touches the caller.
"""

import os
import signal
import subprocess
import sys
import tempfile
from collections import deque
from typing import IO, Any, Literal

from pydantic import BaseModel

from sbench_ros.api.arm_classes import GUARD, ArmClass
from sbench_ros.api.errors import RunError
from sbench_ros.core.errors import InputError
from sbench_ros.core.processes import stop_children

CALLER_VARIABLE = "SBENCH_CALLER"  # The id of the process that called `run`.

_GRACE_S = 60.0  # To stop the graphs, and to write results.jsonl.
_LINES_KEPT = 30


class Request(BaseModel):
    """The arguments of `run`. `folders` are where the caller looks for modules."""

    flags: dict[str, Any]
    command: str
    dry_run: bool
    classes: list[ArmClass]
    folders: list[str]


class Reply(BaseModel):
    """How the runner ended."""

    status: Literal["complete", "incomplete", "bad input", "failed", "interrupted"]
    message: str = ""
    out: str = ""
    stopped: str = ""


def refuse_nested_run() -> None:
    """End an import that has come to a call of `run`, as each such run would start another."""
    if CALLER_VARIABLE in os.environ or "SBENCH_SUPERVISOR" in os.environ:
        # Not an `Exception`, which the module might catch and retry.
        raise SystemExit(f"importing it calls sbench_ros.run; put that call under `{GUARD}`")


def call_runner(request: Request, *, quiet: bool) -> Reply:
    """Have the runner carry out a request. No process of the run outlives this call."""
    with tempfile.TemporaryFile() as requests, tempfile.TemporaryFile() as replies:
        requests.write(request.model_dump_json().encode())
        requests.seek(0)
        status, output = _run_child(requests, replies, quiet=quiet)
        replies.seek(0)
        text = replies.read()
    if status == -signal.SIGINT:
        raise KeyboardInterrupt
    if not text:
        how = signal.Signals(-status).name if status < 0 else f"status {status}"
        raise RunError(f"the runner ended with {how}. Finished rows are kept.\n{output}".strip())
    reply = Reply.model_validate_json(text)
    match reply.status:
        case "bad input":
            raise InputError(reply.message)
        case "failed":
            raise RunError(reply.message)
        case "interrupted":
            raise KeyboardInterrupt
    return reply


def _run_child(requests: IO[bytes], replies: IO[bytes], *, quiet: bool) -> tuple[int, str]:
    """Run the child to its end. Returns its exit status and the last of its output.

    It stays in the caller's process group, so Ctrl-C also stops a run that a thread has started.
    """
    has_terminal = not quiet and os.isatty(1) and sys.stdout is sys.__stdout__
    variables = {CALLER_VARIABLE: str(os.getpid())}
    if not has_terminal:  # Else it draws its progress bars there. A notebook needs `sys.stdout`.
        variables |= {"PYTHONIOENCODING": "utf-8"}
    last_lines: deque[str] = deque(maxlen=_LINES_KEPT)
    with subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", "sbench_ros.api.runner_process", str(replies.fileno())],
        stdin=requests,
        stdout=None if has_terminal else subprocess.PIPE,
        stderr=None if has_terminal else subprocess.STDOUT,
        pass_fds=[replies.fileno()],
        env=os.environ | variables,
    ) as child:
        try:
            for line in child.stdout or ():
                last_lines.append(text := line.decode(errors="replace"))
                if not quiet:
                    print(text, end="", flush=True)
            child.wait()
        finally:
            stop_children([child], _GRACE_S)
    return child.returncode, "".join(last_lines)
