"""The child process of `sbench_ros.run`. It does what `sbench run` does, and writes a reply."""

import os
import sys
import traceback
from collections import Counter
from pathlib import Path

from sbench_ros.api.arm_classes import require_same_class
from sbench_ros.api.runner_call import CALLER_VARIABLE, Reply, Request
from sbench_ros.cli.run_command import RunOutcome, run_command
from sbench_ros.core.errors import InputError
from sbench_ros.core.processes import end_with_parent

_MOST_ERRORS_SHOWN = 3


def main() -> None:
    """Read the request from standard input, and reply on the file that the argument numbers."""
    end_with_parent()
    if os.environ[CALLER_VARIABLE] != str(os.getppid()):
        sys.exit("The caller has already ended.")
    # An arm's module may read the arguments, and this one is not meant for it.
    with os.fdopen(int(sys.argv.pop()), "wb") as replies:
        reply = _reply(Request.model_validate_json(sys.stdin.buffer.read()))
        replies.write(reply.model_dump_json().encode())


def _reply(request: Request) -> Reply:
    try:
        return _described(_run(request))
    except InputError as error:
        return Reply(status="bad input", message=str(error))
    except KeyboardInterrupt:
        return Reply(status="interrupted")
    except OSError as error:
        return Reply(status="failed", message=str(error))
    except Exception:
        return Reply(status="failed", message=f"the runner has failed:\n{traceback.format_exc()}")


def _run(request: Request) -> RunOutcome:
    # Modules from these folders count in an arm's identity, which installed ones must not.
    installed = {*map(os.path.abspath, sys.path)}
    own = [folder for folder in request.folders if folder not in installed]
    folders = list(dict.fromkeys([*own, str(Path.cwd())]))
    for arm in request.classes:
        require_same_class(arm, folders)
    flags = dict(request.flags)
    config, out = (Path(flags.pop(key)) if key in flags else None for key in ("config", "out"))
    return run_command(
        request.command, config, out, dry_run=request.dry_run, arm_folders=folders, **flags
    )


def _described(outcome: RunOutcome) -> Reply:
    if outcome.is_complete:
        return Reply(status="complete", out=str(outcome.out))
    lines = [f"{outcome.missing} rows are missing. {outcome.stopped}"] if outcome.stopped else []
    if outcome.errors:
        lines.append(f"{len(outcome.errors)} rows ended in error. The same call tries them again.")
        common = Counter(outcome.errors).most_common(_MOST_ERRORS_SHOWN)
        lines += [f"  {count} rows: {error}" for error, count in common]
    lines.append(f"The rows so far are in {outcome.out}, and in this exception's `results`.")
    return Reply(
        status="incomplete", message="\n".join(lines), out=str(outcome.out), stopped=outcome.stopped
    )


if __name__ == "__main__":
    main()
