"""One run of a suite with four arms on every core: its time, a skill's share, and its memory."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sbench_ros.bench._footprint import Footprint, footprints
from sbench_ros.bench._graph import Worker, watched_run
from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError
from sbench_ros.config.loading import load_settings
from sbench_ros.runner.plan import Plan
from sbench_ros.world.profiling import VARIABLE

_ARMS = ("blind", "notes", "sectioned", "textlog-oracle")
_EARLY, _LATE = 50, 500
_MOST_JOBS = 32


def measure(options: BenchOptions) -> Iterator[Figure]:
    jobs = min(len(os.sched_getaffinity(0)), _MOST_JOBS)
    flags = [options.suite, "--arms", ",".join(_ARMS), "--jobs", str(jobs)]
    played = len(_ARMS) * _context_skills(options.suite)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")

        def watch(worker: Worker) -> dict[int, Footprint]:
            marks = (_EARLY, _LATE) if worker.is_first else ()
            return footprints(worker, out / "results.jsonl", jobs, marks)

        meter = {VARIABLE: str(Path(folder, "meter"))}
        run = watched_run(flags, out, watch, label="sweep", environment=meter)
        spent: Counter[str] = Counter()
        for reading in Path(folder).glob("meter.*"):
            spent.update(json.loads(reading.read_bytes()))
    method = (
        f"The whole of `sbench run {' '.join(flags)}`: {len(run.rows):,} rows, with the reference "
        f"agent, the instant executor and bags on. Once. CPU: {run.cpu_s:.0f} s."
    )
    limit = 600 if options.suite == "standard" else None
    yield Figure("sweep", "s", method, run.wall_s, limit=limit)
    asked = sum(row.skills or 0 for row in run.rows)
    yield from _skills(spent, jobs * run.wall_s, run.cpu_s, asked, played)
    yield from _memory(run.seen[0])


def _context_skills(suite: str) -> int:
    episodes = Plan(load_settings(None, {"episodes": [suite]}), None).episodes
    steps = [step for episode in episodes for step in episode.context.steps]
    return sum(bool(step.skill.name) for step in steps if not step.edit)


def _skills(
    spent: Mapping[str, float], workers_s: float, cpu_s: float, asked: int, played: int
) -> Sequence[Figure]:
    if not spent or not asked + played:
        raise MeasurementError("The run has no skills, or left no reading of MuJoCo's time.")
    each = 1000 / (asked + played)
    inside_s = spent["stepping_s"] + spent["rendering_s"]
    inside_cpu_s = spent["stepping_cpu_s"] + spent["rendering_cpu_s"]
    inside = (
        f"That run's time in MuJoCo's stepping ({spent['stepping_s']:.1f} s) and rendering "
        f"({spent['rendering_s']:.1f} s, {spent['renders']:,} renders), over its skills: "
        f"{asked:,} in queries and {played:,} in contexts. CPU: {each * inside_cpu_s:.1f} ms."
    )
    outside = (
        "The run's time, times its workers, less that, over the same skills. So it has start-up, "
        f"loading, resets, scoring and waiting. CPU: {each * (cpu_s - inside_cpu_s):.1f} ms."
    )
    return [
        Figure("skill-mujoco", "ms", inside, each * inside_s),
        Figure("skill-outside", "ms", outside, each * (workers_s - inside_s), limit=25),
    ]


def _memory(memory: Mapping[int, Footprint]) -> Iterator[Figure]:
    for mark, size in memory.items():
        method = (
            f"The PSS of a worker's processes in that run, after {mark} queries each; the mean of "
            f"the workers. Their RSS, which counts shared pages again, sums to {size.rss:.0f} MB."
        )
        yield Figure(f"memory-{mark}", "MB", method, size.pss, limit=800)
    if _EARLY in memory and _LATE in memory:
        early, late = memory[_EARLY].own, memory[_LATE].own
        method = f"Between those two, without mapped files: from {early:.0f} to {late:.0f} MB."
        yield Figure("memory-growth", "%", method, 100 * (late / early - 1), limit=10)
