"""How long the report of 5,000 rows takes to build, and to open in Chromium."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

from sbench_ros.bench._graph import SBENCH, ended_cpu_s
from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError
from sbench_ros.scoring.row import Row
from sbench_ros.storage.stored_run import open_run

_ROWS = 5000
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync")
_QUIET_AND_OFFLINE = (*_QUIET, "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND")
# Added to a copy of the page. Reading a height makes the browser lay the page out.
_TIMING_SCRIPT = (
    "<script>addEventListener('load', () => { document.body.offsetHeight;"
    "document.title = `opened ${performance.now()} ms`; })</script>"
)


def measure(options: BenchOptions) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small"), Path(name, "large")
        _call([*SBENCH, "run", "--limit", "2", "--arms", "blind,notes", "--out", str(small)])
        multiply(small, large, _ROWS)
        started, cpu_s = time.perf_counter(), ended_cpu_s()
        _call([*SBENCH, "report", str(large)])
        wall_ms, cpu_s = 1000 * (time.perf_counter() - started), ended_cpu_s() - cpu_s
        method = (
            f"`sbench report` on {_ROWS:,} rows, made of copies of a real run of two example "
            f"episodes with its bags; it writes 300 pages. Once. CPU: {cpu_s:.1f} s."
        )
        yield Figure("report", "ms", method, wall_ms, limit=30_000)
        if browser := shutil.which("chromium"):
            method = (
                "That report.html in headless Chromium, from navigation until it has loaded, "
                "listed its queries and been laid out. Once."
            )
            yield Figure("report-open", "ms", method, _open_ms(browser, large), limit=2000)


def multiply(small: Path, large: Path, rows: int) -> None:
    """Copy a small run's rows over 30 houses into a large run, whose episodes are links."""
    run = open_run(small)
    (large / "episodes").mkdir(parents=True)
    shutil.copy(small / "run.json", large)

    def copies() -> Iterator[Row]:
        for number in count():
            for episode in (small / "episodes").iterdir():
                (large / "episodes" / f"{number}-{episode.name}").symlink_to(episode.resolve())
            for row in run.rows:
                twin = row.twin and f"{number}-{row.twin}"
                names = {"episode": f"{number}-{row.episode}", "twin": twin}
                yield row.model_copy(update=names | {"house": str(number % 30)})

    lines = (row.model_dump_json() + "\n" for row in islice(copies(), rows))
    (large / "results.jsonl").write_text("".join(lines), "utf-8")


def _open_ms(browser: str, run: Path) -> float:
    page = run / "timed.html"
    page.write_bytes((run / "report.html").read_bytes() + _TIMING_SCRIPT.encode())
    flags = [*_QUIET_AND_OFFLINE, f"--user-data-dir={run / 'profile'}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    shown = _call([browser, "--headless", "--disable-gpu", *flags, "--dump-dom", page.as_uri()])
    if f"{_ROWS} of {_ROWS} queries<" not in shown:
        raise MeasurementError("The report did not list its queries.")
    return float(shown.partition("<title>opened ")[2].partition(" ")[0])


def _call(command: Sequence[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise MeasurementError((done.stderr or done.stdout).strip()[-500:])
    return done.stdout
