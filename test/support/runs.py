"""Runs `sbench` as a user would, and reads what it leaves."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import yaml

from sbench_ros.storage.unit_folder import UnitFolder

COMMAND = [sys.executable, "-P", "-c", "from sbench_ros.cli import main; main()"]


def sbench(*arguments, expect=0, **options):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def start(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def lines_of(path):
    text = path.read_text("utf-8") if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def calls_of(unit):
    return list(UnitFolder(unit).read_calls())


def rows_of(out):
    return lines_of(out / "results.jsonl")


def twin_pairs_won(rows):
    won = {(row["episode"], row["query"], row["repeat"]) for row in rows if row["success"]}
    return (
        sum((row["twin"], row["query"], row["repeat"]) in won for row in rows if row["success"])
        // 2
    )


def served_by(server, folder, **model):
    """The flags that point the openai agent at a test's server."""
    config = folder / "settings.yaml"
    model = {"name": "test-model", "base_url": server.url, "retries": 0} | model
    config.write_text(yaml.safe_dump({"agent": "openai", "model": model}))
    return ["--config", config]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def descendants(pid):
    """The words of their command lines by id, whichever thread started them."""
    found = {}
    with suppress(OSError):  # Each may end at any moment.
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):
                for child in map(int, children.read_text().split()):
                    found[child] = Path(f"/proc/{child}/cmdline").read_text().split("\0")
                    found |= descendants(child)
    return found


def graph_of(process):
    """The graphs' processes under this one: executables by id."""
    return {
        pid: words[words.index("sbench_ros.nodes") + 1]
        for pid, words in descendants(process.pid).items()
        if "sbench_ros.nodes" in words
    }


def children_of(process):
    """One graph's processes, as ids by executable."""
    return {executable: pid for pid, executable in graph_of(process).items()}


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
