"""`sbench replay --ticks` and `--fork`."""

import itertools
from pathlib import Path

from sbench_ros.cli._replay_flags import ReplayFlags
from sbench_ros.cli._stored_settings import POLICY_FLAGS, stored_settings, with_arm_code
from sbench_ros.cli.terminal import complain, printable
from sbench_ros.core.errors import InputError
from sbench_ros.core.topics import TICK
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.replay.fork import Fork, describe
from sbench_ros.scoring.row import Row
from sbench_ros.storage.recording import read_recording
from sbench_ros.storage.stored_run import StoredRun

_CHANGES = ("memory", "agent", "model", "base_url", "api_key_env", "out")


def list_ticks(bag: Path) -> int:
    recording = read_recording(bag, [TICK])
    print("Tick   Step  Trigger        Call")
    for number, tick in enumerate(recording.of(TICK), 1):
        print(printable(f"{number:4}  {tick.step:5}  {tick.trigger:13}  {describe(tick)}"))
    if recording.damage:
        print(printable(recording.damage))
    return 0


def fork(run: StoredRun, row: Row, request: ReplayFlags, command: str) -> int:
    run = with_arm_code(run, row.arm, request.config)
    moment = Fork.at(run, row, request.fork or 0)
    try:
        if request.save_memory:
            changes = (*_CHANGES, *POLICY_FLAGS)
            if extra := next((name for name in changes if getattr(request, name)), ""):
                raise InputError(f"--{extra.replace('_', '-')} does not go with --save-memory")
            moment.save_memory(request.save_memory)
            print(f"The memory at tick {moment.tick} is in {request.save_memory}.")
            print("Edit it, and give --memory in place of --save-memory.")
            return 0
        out = request.out or _free_folder(run.path)
        new = moment.resume(stored_settings(run, request), request.memory, out, command)
    except UnitFailedError as failure:
        complain(f"the fork failed: {str(failure).partition('; see logs/')[0]}")
        return 1
    print(f"Original: {_result(row)}", f"Fork from tick {moment.tick}: {_result(new)}", sep="\n")
    print("The result is the same." if new.success == row.success else "The result has changed.")
    if new.scoring != row.scoring:
        print(f"The original has scoring version {row.scoring}, and the fork {new.scoring}.")
    print(f"The fork is in {out}.")
    return 0


def _result(row: Row) -> str:
    return "success" if row.success else printable(f"failure ({'; '.join(row.faults)})")


def _free_folder(run: Path) -> Path:
    run = run.resolve()
    names = (run.with_name(f"{run.name}-fork-{number}") for number in itertools.count(1))
    return next(path for path in names if not path.exists())
