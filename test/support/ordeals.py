"""Runs that are disturbed on purpose, and what they must have in common with a calm one."""

import itertools
import json
import os
import shlex
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from support.chat_server import refusal
from support.rules_server import by_rules
from support.runs import COMMAND, graph_of, is_alive, rows_of, wait_for

VICTIMS = ("world", "reasoner", "harness", "runner")
MOMENTS = ("start-up", "mid-unit", "commit", "recording")

# Times, and which of two identical calls was the one paid for.
_VARYING = ("seconds", "cached", "cost", "context_cost")
_KEPT = {"cache", "closing.json", "episodes", "logs", "report.html", "results.jsonl", "run.json"}
_KEPT |= {"frames"}


def steady(out):
    def without_varying(pairs):
        return {key: value for key, value in pairs if key not in _VARYING}

    return json.loads(json.dumps(rows_of(out)), object_pairs_hook=without_varying)


def replies(out):
    """A reply that is requested again is stored again, and so has another time."""
    return {path.name: path.stat().st_mtime_ns for path in out.glob("cache/*/*.json")}


def litter(out):
    drafts = [path.name for pattern in ("*.tmp", "*.lock") for path in out.rglob(pattern)]
    return {*drafts, *(path.name for path in out.iterdir())} - _KEPT - {"spending.jsonl"}


@contextmanager
def own_tmpfs(folder, size):
    """Mounts one that only chosen commands see. Yields their prefix and our way in, or None."""
    mount = f"mount -t tmpfs -o size={size} tmpfs {shlex.quote(str(folder))} && echo && read _"
    command = f"exec unshare --map-root-user --mount sh -c {shlex.quote(mount)}"
    pipe = subprocess.PIPE
    with subprocess.Popen(command, shell=True, stdin=pipe, stdout=pipe) as holder:
        prefix = ["nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials"]
        inside = Path(f"/proc/{holder.pid}/root{folder}")
        yield (prefix, inside) if holder.stdout.readline() else None


class RateLimit:
    """Answers for a server. Of the first two workers to ask, one gets a 429 and one its reply."""

    PAUSE_S = 5

    def __init__(self):
        self._numbers, self._both = itertools.count(), threading.Barrier(2)
        self._arrivals = []

    def __call__(self, body):
        self._arrivals.append(time.monotonic())
        if next(self._numbers) < 2:
            if self._both.wait(100):
                return refusal(429, "Slow down.", {"Retry-After": str(self.PAUSE_S)})
            time.sleep(2)  # For the news to spread.
        return by_rules(body)

    @property
    def quiet_s(self):
        return self._arrivals[2] - self._arrivals[1]


class Run:
    """One `sbench run`, with every process that it has been seen to start."""

    def __init__(self, arguments, out, jobs=1, command=COMMAND):
        self.out, self.seen, self.struck = out, {}, []
        self._log = out.with_suffix(".log")
        words = [*command, *map(str, (*arguments, "--out", out, "--jobs", jobs))]
        with self._log.open("w") as log:
            own = {"SBENCH_CACHE_DIR": str(self._log.with_suffix(".cache"))}
            self.process = subprocess.Popen(words, stdout=log, stderr=log, env=os.environ | own)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    @property
    def said(self):
        return self._log.read_text()

    def until(self, condition):
        """None if the run ends first."""
        deadline = time.monotonic() + 200
        while self.process.poll() is None:
            if found := condition():
                return found
            assert time.monotonic() < deadline, self.said
            time.sleep(0.003)
        return None

    def newest(self, victim):
        graph = graph_of(self.process)
        self.seen |= graph
        if victim == "runner":
            return self.process.pid
        return next((pid for pid in reversed(self.seen) if graph.get(pid) == victim), None)

    def strike(self, victim, moment, rng, how=signal.SIGKILL):
        """Returns whether the run lasted long enough to be struck."""
        if moment == "start-up":
            old = set(self.seen)
            if victim != "runner":
                self.until(lambda: self.newest(victim) not in {None, *old})
            time.sleep(rng.uniform(0, 1.5))
        elif moment == "recording":
            self.until(self._is_recording)
            time.sleep(rng.uniform(0, 0.15))
        else:
            rows = len(rows_of(self.out))
            self.until(lambda: len(rows_of(self.out)) > rows)  # So that a graph is up.
            sign = (
                "messages"
                if moment == "mid-unit"
                else rng.choice(["snapshot.json", "verdict.json"])
            )
            self.until(lambda: self._has_staged(sign))
            time.sleep(rng.uniform(0, 0.1 if moment == "mid-unit" else 0.004))
        if not (pid := self.until(lambda: self.newest(victim))):
            return False
        with suppress(ProcessLookupError):
            os.kill(pid, how)
            self.struck.append((victim, moment))
            if how == signal.SIGKILL:
                wait_for(lambda: not is_alive(pid))
            return True
        return False

    def finish(self):
        """The exit status."""
        while self.process.poll() is None:
            self.newest("runner")
            time.sleep(0.1)
        assert "Traceback" not in self.said, self.said
        return self.process.returncode

    def _is_recording(self):
        """Whether a context is being simulated. Its first frames show that the world is up."""
        for staging in self.out.glob(".partial*"):
            with suppress(OSError):
                has_begun = (staging / "frames").exists() and (staging / "messages").exists()
                is_query = b'"task":{' in (staging / "messages/recorder").read_bytes()
                if has_begun and not is_query and not (staging / "recording.zst").exists():
                    return True
        return False

    def _has_staged(self, name):
        return any((self.out / staging / name).exists() for staging in (".partial", ".partial-2"))
