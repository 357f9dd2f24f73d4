"""How a context's time and disk grow from 400 steps to 4,000, for every arm that we ship."""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

from sbench_ros.bench._footprint import disk_mb, peak_mb
from sbench_ros.bench._graph import watched_run
from sbench_ros.bench._slow_mock_server import MODEL, slow_server
from sbench_ros.bench.figure import BenchOptions, Figure
from sbench_ros.config.sources import ARMS
from sbench_ros.runner.plan import load_suites
from sbench_ros.storage.shared_cache import RECORDINGS

_SHORT, _LONG = 400, 4000
_MOST_GROWTH = 12
_ROOMS = {
    "kitchen": ["countertop", "dining table"],
    "living room": ["sofa", "coffee table"],
    "study": ["desk", "shelf"],
    "bedroom": ["bed", "side table"],
}
_OBJECTS = ("mug", "apple", "book", "spoon", "pen", "fork", "egg", "tomato")
_BUDGET = 8000  # Tokens. The whole of a long history fits no model.


@dataclass(frozen=True)
class _Lengths:
    """One run's seconds and megabytes by arm, and what all arms share."""

    seconds: dict[str, float]
    disk: dict[str, float]
    recording_mb: float
    peak_mb: float


def measure(options: BenchOptions) -> Iterator[Figure]:
    yield from growth([arm for arm in ARMS if arm != "mem0"], "detector")
    # Close-ups add frames, and `history` keeps them all.
    yield from _limits("camera", _run(_LONG, ["history"], "camera"))
    if find_spec("mem0"):  # By itself, since its libraries stay in the worker.
        yield from growth(["mem0"], "mem0")


def growth(arms: Sequence[str], name: str) -> Iterator[Figure]:
    short, long = (_run(steps, arms, "detector") for steps in (_SHORT, _LONG))
    for arm in arms:
        for what, unit, before, after in (
            ("time", "s", short.seconds[arm], long.seconds[arm]),
            ("disk", "MB", short.disk[arm], long.disk[arm]),
        ):
            method = f"From {before:.1f} {unit} for {_SHORT} steps to {after:.1f} for {_LONG:,}."
            method += " It includes start-up and the recording." if arm == arms[0] else ""
            yield Figure(f"{what}-{arm}", "times", method, after / before, limit=_MOST_GROWTH)
    yield from _limits(name, long)


def _limits(name: str, run: _Lengths) -> Iterator[Figure]:
    about = f"{_LONG:,} steps with {', '.join(run.seconds)}"
    method = f"The largest PSS of a worker's processes, over {about}."
    yield Figure(f"worker-{name}", "MB", method, run.peak_mb, limit=800)
    method = f"The cache's recording of {about}, with its frames."
    yield Figure(f"recording-{name}", "MB", method, run.recording_mb, limit=300)


def _run(steps: int, arms: Sequence[str], perception: str) -> _Lengths:
    with tempfile.TemporaryDirectory() as scratch, slow_server(0) as server:
        episode, out = Path(scratch, "long.json"), Path(scratch, "run")
        _write_episode(episode, steps)
        flags = [str(episode), "--arms", ",".join(arms), "--perception", perception]
        flags += ["--agent", "openai", "--model", MODEL, "--base-url", server.url]
        run = watched_run([*flags, "--memory-budget", str(_BUDGET)], out, peak_mb, label="length")
        # An arm's time runs from the last arm's verdict to its own.
        folders = {arm: out / "episodes/long" / arm for arm in arms}
        ends = {
            arm: (f / "0/queries/mug/verdict.json").stat().st_mtime for arm, f in folders.items()
        }
        order = [("", run.began_s), *sorted(ends.items(), key=lambda pair: pair[1])]
        seconds = {arm: end - began for (_, began), (arm, end) in pairwise(order)}
        disk = {arm: disk_mb(folder) for arm, folder in folders.items()}
        disk[arms[0]] += disk_mb(out / "frames")
        return _Lengths(seconds, disk, disk_mb(Path(f"{out}-cache", RECORDINGS)), run.seen[0])


def _write_episode(path: Path, steps: int) -> None:
    """Write an episode in which the robot moves things at random, for at least so many steps."""
    rng, pieces = random.Random(0), [piece for room in _ROOMS.values() for piece in room]
    places = dict(zip(_OBJECTS, pieces, strict=True))
    moves: list[dict[str, str]] = []
    episode: dict[str, Any] = {"format": 1, "id": "long", "family": "finding", "context": moves}
    episode |= {"house": {"rooms": _ROOMS}, "objects": {n: {"at": at} for n, at in places.items()}}
    episode["queries"] = [{"id": "mug", "say": "Fetch the mug.", "expect": {"held": "mug"}}]
    missing = steps
    while missing > 0:
        for name in rng.choices(_OBJECTS, k=max(1, missing // 4)):  # A move is at most four steps.
            free = [piece for piece in pieces if [*places.values()].count(piece) < 2]
            places[name] = rng.choice([piece for piece in free if piece != places[name]])
            moves.append({"move": name, "to": places[name]})
        path.write_text(json.dumps(episode), "utf-8")
        missing = steps - len(load_suites([path], "builtin")[0].context.steps)
