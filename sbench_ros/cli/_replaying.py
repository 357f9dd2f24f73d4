"""`sbench replay`."""

import math
import os
import shlex
import signal
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from sbench_ros.cli._forking import fork, list_ticks
from sbench_ros.cli._progress import progress
from sbench_ros.cli._replay_flags import ReplayFlags
from sbench_ros.cli._stored_settings import open_with_robot
from sbench_ros.cli.terminal import printable
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import unknown
from sbench_ros.replay.bag_recovery import recover
from sbench_ros.replay.export import export
from sbench_ros.replay.resimulation import Resimulator
from sbench_ros.replay.verify import Verifier
from sbench_ros.report.diagnosis import diagnose
from sbench_ros.report.failures import DIAGNOSE_HINT
from sbench_ros.runner.domain import claim_domain
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.bag import STORAGE, load_bag
from sbench_ros.storage.second_tries import to_ask_again
from sbench_ros.storage.stored_run import StoredRun, id_of, result_of
from sbench_ros.storage.unit_folder import UnitFolder

# Each way to use the command, with the flags that go with it.
_MODES = {
    "recover": {"out"},
    "verify": {"query", "failed", "no_simulation", "robot_dir"},
    "export": {"query", "failed", "context"},
    "ticks": {"query", "failed"},
    "fork": {"query", "failed", "save_memory", "memory", "out", "robot_dir"}
    | {"agent", "model", "base_url", "api_key_env", "config"}
    | {"policy_url", "policy_name", "policy_joints"},
    "video": {"query", "failed", "context", "rate", "no_simulation", "robot_dir"},
    "": {"query", "failed", "context", "rate", "loop"},
}


def run_replay(request: ReplayFlags, command: str) -> int:
    mode = _mode(request)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if mode == "recover":
        out = request.out or Path(f"{request.run.resolve().name}-recovered")
        print("\n".join(map(printable, recover(request.run, out))) or "Every bag is whole.")
        return 0
    if (request.run / STORAGE).is_file() and mode in ("video", "") and not request.query:
        return _show(request, request.run, None, None)
    run = open_with_robot(request.run, request.robot_dir)
    row = find(run, request.query) if request.query else None
    rows = [row] if row else [r for r in run.rows if not (request.failed and r.success)]
    if mode == "verify":
        return _verify(run, rows, request)
    if request.export:
        return _export(run, rows, request, request.export)
    if row is None:
        if mode or request.context or request.loop or request.rate:
            raise InputError(f"name a query, as `sbench replay {request.run}` lists them")
        return _list(run, rows, request)
    is_context = request.context or _names_context(request.query or "", row)
    if is_context and mode in ("ticks", "fork"):
        raise InputError(f"--{mode} needs a query, since nothing is decided in a context")
    bag = bag_of(run, row, is_context=is_context)
    if mode == "ticks":
        return list_ticks(bag)
    if mode == "fork":
        return fork(run, row, request, command)
    return _show(request, bag, run, None if is_context else row)


def find(run: StoredRun, name: str) -> Row:
    """Find a row by its query's id or folder. A context's name finds one of its queries."""
    parts = Path(name.strip()).parts
    if "episodes" in parts[:-4]:
        parts = parts[len(parts) - parts[::-1].index("episodes", 4) :]
        parts = (*parts[:3], *parts[4:5]) if parts[3] == "queries" else parts[:4]
    wanted = "/".join(parts)
    rows = {f"{id_of(row).rpartition('/')[0]}/context": row for row in run.rows}
    rows |= {id_of(row): row for row in run.rows}
    if wanted not in rows:
        raise InputError(unknown("query", wanted, map(id_of, run.rows)))
    return rows[wanted]


def bag_of(run: StoredRun, row: Row, *, is_context: bool) -> Path:
    bag = UnitFolder(run.context_folder(row) if is_context else run.query_folder(row)).bag
    if (bag / STORAGE).is_file():
        return bag
    if row.status == "error":
        raise InputError(f"{id_of(row)} has no bag, since it ended in error: {row.error}")
    if row.bag is None:
        raise InputError(f"{id_of(row)} has no bag, since the run kept only those of failures")
    raise InputError(f"{bag} is missing")


def _names_context(name: str, row: Row) -> bool:
    return "context" in Path(name).parts[-2:] and row.query != "context"


def _mode(request: ReplayFlags) -> str:
    given = [name for name, value in vars(request).items() if value not in (None, "")]
    given = [name for name in given if name != "run" and getattr(request, name) is not False]
    mode = next((name for name in _MODES if name in given), "")
    for name in given:
        if name != mode and name not in _MODES[mode]:
            owners = " or ".join(f"--{owner}" for owner in _MODES if name in _MODES[owner])
            cause = f"does not go with --{mode}" if mode else f"needs {owners}"
            raise InputError(f"{'a query' if name == 'query' else _flag(name)} {cause}")
    if request.rate is not None and not (math.isfinite(request.rate) and request.rate > 0):
        raise InputError(f"--rate must be a number above 0, not {request.rate:g}")
    return mode


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _list(run: StoredRun, rows: list[Row], request: ReplayFlags) -> int:
    unsolved = replace(run, rows=tuple(row for row in rows if not row.success))
    causes = diagnose(unsolved)
    for problem in (*run.problems, *causes.problems):
        print(printable(problem))
    width = max((len(id_of(row)) for row in rows), default=0)
    for row in rows:
        result = causes.of(row).label if result_of(row) == "failure" else result_of(row)
        why = row.error or "; ".join(row.faults)
        print(printable(f"{id_of(row):{width}}  {result:10}  {why}").rstrip())
    failed = sum(row.success is False for row in run.rows)
    errors = sum(row.status == "error" for row in run.rows)
    print(f"Queries: {len(run.rows)}. Failed: {failed}. Errors: {errors}.")
    for scoring in sorted({row.scoring for row in run.rows} - {SCORING}):
        print(f"The verdicts are as stored, by scoring version {scoring}. Today's is {SCORING}.")
    if to_ask_again(unsolved, causes.of):
        print(DIAGNOSE_HINT)
    if run.is_fork:
        print("This is a fork, and no result of the benchmark.")
    if first := next((row for row in rows if row.bag), None):
        command = shlex.join(["sbench", "replay", str(request.run), id_of(first)])
        print("To publish one:", printable(command))
    return 0


def _export(run: StoredRun, rows: list[Row], request: ReplayFlags, out: Path) -> int:
    """Export one unit, or the rows' queries and contexts under their paths in the run."""
    if request.query:
        is_context = request.context or _names_context(request.query, rows[0])
        units = [run.context_folder(rows[0]) if is_context else run.query_folder(rows[0])]
        if not units[0].exists():
            raise InputError(f"there is no {units[0]}. {rows[0].error or ''}".strip())
    else:
        queries = [] if request.context else map(run.query_folder, rows)
        units = sorted(filter(Path.exists, {*map(run.context_folder, rows), *queries}))
    export(run, units, out, keeps_paths=not request.query)
    print(printable(f"Units written to {out}: {len(units)}."))
    return 0


def _verify(run: StoredRun, rows: list[Row], request: ReplayFlags) -> int:
    count = 0
    resimulator = None if request.no_simulation else Resimulator(run.manifest.settings)
    with resimulator or nullcontext(), progress(0, len(rows)) as on_row:
        verifier = Verifier(run, resimulator)
        checks = [(None, verifier.check_file())] + [(r, verifier.check_row(r)) for r in rows]
        for row, differences in checks[1:] if request.query else checks:
            for difference in differences:
                count += 1
                print(printable(difference), flush=True)
            if row:
                on_row(row)
    for change in verifier.changes:
        print(printable(change))
    if verifier.of_other_rules:
        print(
            f"Rows of another scoring version, which keep their verdicts: "
            f"{verifier.of_other_rules}. Version {SCORING} would change {len(verifier.changes)} "
            "of them, which is no damage."
        )
    counts = f"Scored again: {verifier.scored}. Simulated again: {verifier.simulated}."
    print(f"Rows: {len(rows)}. {counts}")
    for reason, number in verifier.skipped.items():
        print(printable(f"Not fully checked: {number} ({reason})."))
    print(*map(printable, verifier.remarks), f"Differences: {count}.", sep="\n")
    return int(count > 0)


def _show(request: ReplayFlags, bag: Path, run: StoredRun | None, row: Row | None) -> int:
    rate = request.rate or 1.0
    if request.video:
        from sbench_ros.replay.video import ResimulationInput, export_video

        source = None
        if run and row and not request.no_simulation:
            source = ResimulationInput(run.manifest.settings, run.context_folder(row))
        for message in export_video(bag, request.video, rate, source):
            print(printable(message), flush=True)
        return 0
    stored = load_bag(bag)
    if not stored.messages:
        raise InputError(f"{bag} {stored.damage or 'is empty'}, and has no message to publish")
    if stored.damage:
        used = f"Its {len(stored.messages)} whole messages are used."
        print(printable(f"{bag} {stored.damage}. {used}"))
    domain = claim_domain(fall_back=False)
    os.environ.update(domain.environment("localhost"))
    from sbench_ros.nodes.replay.bag_player import play

    (_, first_ns, _), (_, last_ns, _) = stored.messages[0], stored.messages[-1]
    seconds = (last_ns - first_ns) / 1e9 / rate
    name = printable(str(bag))
    print(f"Publishing {seconds:.1f} s of {name} on ROS_DOMAIN_ID={domain.id}.", flush=True)
    with domain.claim, suppress(KeyboardInterrupt):
        play(stored, rate=rate, loop=request.loop)
    return 0
