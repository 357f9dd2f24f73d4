"""A sweep of four arms beside an earlier release's, and the same sweep with another planner."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from sbench_ros.bench._footprint import disk_mb
from sbench_ros.bench._graph import SBENCH, WatchedRun, watched_run
from sbench_ros.bench._slow_mock_server import MODEL, OTHER_MODELS, SlowServer, slow_server
from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError
from sbench_ros.storage.shared_cache import VARIABLE

_ARMS = "blind,notes,frames,textlog-oracle"
# The distractors of `standard` and of `hard`, and the families to generate with them.
_SUITES = {"short": (2, "all"), "long": (100, "finding")}
_WRITER, _OTHER_PLANNER = OTHER_MODELS
_MOST_JOBS = 4
_PEER = "the release"
# The ROS wheels have set these for our libraries, and so for our messages.
_OWN_ROS = ("env", "-u", "LD_LIBRARY_PATH", "-u", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")


def measure(options: BenchOptions) -> Iterator[Figure]:
    release = [*_OWN_ROS, options.release] if options.release else []
    for name, (distractors, family) in _SUITES.items():
        with tempfile.TemporaryDirectory() as scratch, slow_server(0) as server:
            flags = ["--family", family, "--houses", "1", "--distractors", str(distractors)]
            sweeps = _Sweeps(Path(scratch), server, release)
            sweeps.generate(flags)
            yield from sweeps.beside_release(name, f"`sbench generate {' '.join(flags)}`")
            if name == "long":
                yield from sweeps.with_another_planner()


class _Sweeps:
    def __init__(self, folder: Path, server: SlowServer, release: Sequence[str]) -> None:
        self._folder, self._server, self._release = folder, server, release
        self._jobs = min(len(os.sched_getaffinity(0)), _MOST_JOBS)

    def generate(self, flags: Sequence[str]) -> None:
        """Have the release write the episodes, since it cannot read today's."""
        command = [*(self._release or SBENCH), "generate", *flags, "--out", f"{self._folder}/suite"]
        if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise MeasurementError(f"`sbench generate` failed: {done.stderr.strip()}")

    def beside_release(self, name: str, episodes: str) -> Iterator[Figure]:
        theirs = self._run("theirs", MODEL, self._release) if self._release else None
        ours = self._run("ours", MODEL)
        skills = [sum(row.skills or 0 for row in run.rows) for run in (ours, theirs) if run]
        method = (
            f"`sbench run --arms {_ARMS} --jobs {self._jobs}` from an empty cache, on {episodes}: "
            f"{len(ours.rows)} rows, whose queries took {' and '.join(map(str, skills))} skills. A "
            "local server answers at once by the reference agent's rules, and is sent the images."
        )
        absent = "" if theirs else "Name its sbench with --release."
        seconds = ours.wall_s, theirs.wall_s if theirs else None
        yield Figure(f"{name}-time", "s", method, *seconds, peer=_PEER, target=1 / 2, absent=absent)
        sizes = disk_mb(self._folder / "ours"), disk_mb(self._folder / "theirs") or None
        method = f"That run's folder. The cache took {disk_mb(self._folder / 'cache'):.0f} MB more."
        yield Figure(f"{name}-disk", "MB", method, *sizes, peer=_PEER, target=1 / 3, absent=absent)

    def with_another_planner(self) -> Iterator[Figure]:
        self._server.asked.clear()
        run = self._run("again", _OTHER_PLANNER)
        if not (found := re.search(r"Contexts: (\d+) simulated", "".join(run.said))):
            raise MeasurementError("`sbench run` did not say how it made its contexts.")
        method = (
            f"Contexts that the same sweep simulated for another planner, in {run.wall_s:.0f} s."
        )
        yield Figure("replan-contexts", "times", method, int(found[1]), limit=0)
        in_queries = (row.usage["writer"] for row in run.rows if "writer" in row.usage)
        calls = self._server.asked[_WRITER] - sum(used.calls - used.cached for used in in_queries)
        method = "The writer's calls that the server got in it, less those of the queries."
        yield Figure("replan-writer", "times", method, calls, limit=0)

    def _run(self, out: str, planner: str, sbench: Sequence[str] = SBENCH) -> WatchedRun[None]:
        model = {"name": planner, "base_url": self._server.url}
        settings = {"agent": "openai", "model": model, "writer": {"name": _WRITER}}
        (config := self._folder / "settings.json").write_text(json.dumps(settings), "utf-8")
        flags = [str(self._folder / "suite"), "--config", str(config), "--arms", _ARMS]
        flags += ["--perception", "detector", "--jobs", str(self._jobs)]
        cache = {VARIABLE: str(self._folder / "cache")}
        return watched_run(
            flags, self._folder / out, lambda _: None, label=out, environment=cache, sbench=sbench
        )
