"""Stored runs to replay, and `sbench replay` in this process, for what starts no graph."""

import hashlib
import json
import shutil
import signal
from pathlib import Path

from typer.testing import CliRunner

from sbench_ros.cli._app import app
from sbench_ros.storage.bag import BagWriter, load_bag

SAMPLES = Path(__file__).parents[1] / "samples"
RUN = SAMPLES / "format-1" / "run"
EGG = "sample/notes/0/egg"
UNIT = "episodes/sample/notes/0/queries/egg"


def in_process(*arguments, expect=0):
    handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    assert done.exit_code == expect, done.output
    return done.output


def replay(*arguments, expect=0):
    return in_process("replay", *arguments, expect=expect)


def copy_of(run, folder):
    return Path(shutil.copytree(run, folder / "run"))


def write_rows(run, rows):
    (run / "results.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def rewrite_bag(folder, change):
    """`change(topic, data)` gives a message's new bytes, or None to drop it."""
    bag = load_bag(folder)
    shutil.rmtree(folder)
    with BagWriter(folder) as writer:
        for name, time_ns, data in bag.messages:
            if (new := change(name, data)) is not None:
                writer.write(bag.topics[name], time_ns, new)


def fingerprint(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}
