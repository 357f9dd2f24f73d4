"""A context is simulated once, and nothing that an agent or a reader gets shows it."""

import hashlib
import json
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from rosbags.highlevel import AnyReader

from sbench_ros.storage.bag import load_bag
from sbench_ros.storage.recording import read_recording
from support.chat_server import ChatServer, refusal, text_of
from support.episodes import small, write
from support.ordeals import steady
from support.reports import columns
from support.rules_server import by_rules
from support.runs import calls_of, lines_of, rows_of, sbench, served_by, start

ARMS = "blind,notes,frames,full-oracle"
CONTEXT = "episodes/small/notes/0/context"


@dataclass
class Sweeps:
    folder: Path
    server: ChatServer

    def flags(self, out, planner="planner"):
        model = {"name": planner, "base_url": self.server.url, "retries": 0}
        prices = {name: {"prompt": 1, "completion": 1} for name in (planner, "writer")}
        settings = {"agent": "openai", "model": model, "writer": {"name": "writer"}}
        settings |= {"perception": "detector", "prices": prices}
        (config := self.folder / f"{out}.yaml").write_text(yaml.safe_dump(settings))
        return ["run", self.folder / "suite", "--config", config, "--out", self.folder / out]

    def run(self, out, *flags, planner="planner"):
        self.server.bodies.clear()
        return sbench(*self.flags(out, planner), "--arms", ARMS, *flags).stdout


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A sweep from an empty cache, which it leaves in cache/."""
    folder = tmp_path_factory.mktemp("recordings")
    write(folder / "suite", small())
    with (
        ChatServer(by_rules, ("planner", "writer", "other")) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("SBENCH_CACHE_DIR", str(folder / "cache"))
        sweeps = Sweeps(folder, server)
        assert "Contexts: 1 simulated, 3 played" in sweeps.run("first")
        patch.undo()
        yield sweeps


@pytest.fixture
def warm(first, cache):
    shutil.copytree(first.folder / "cache", cache, dirs_exist_ok=True)
    return first


def prompts(run):
    units = sorted(path.parent for path in run.glob("episodes/**/verdict.json"))
    return {unit.relative_to(run): [call["request"] for call in calls_of(unit)] for unit in units}


def test_a_recorded_context_gives_the_prompts_rows_and_messages_of_a_live_one(first, cache):
    assert "Contexts: 4 simulated, 0 played" in first.run("live", "--cache", "none")
    live, played = first.folder / "live", first.folder / "first"
    assert not any(cache.iterdir())
    assert prompts(played) == prompts(live)
    assert steady(played) == steady(live)
    topics = ["/observation", "/oracle/state", "/oracle/log", "/oracle/skill", "/prompt"]
    for arm in ("notes", "full-oracle"):
        bags = [run / f"episodes/small/{arm}/0/context/bag" for run in (played, live)]
        one, other = (
            [(m.topic, m.value) for m in read_recording(b, topics).messages] for b in bags
        )
        assert one[1:] == other[1:]
        one, other = (Counter(topic for topic, *_ in load_bag(bag).messages) for bag in bags)
        assert one == other


def test_another_planner_simulates_no_context_and_pays_for_no_writing(warm, tmp_path):
    said = warm.run("other", planner="other")
    assert "Contexts: 0 simulated, 0 played from a recording, 4 taken with their memory" in said
    asked = Counter(json.loads(body)["model"] for body in warm.server.bodies)
    assert asked["writer"] == 0
    assert asked["other"] > 4
    out = warm.folder / "other"
    assert steady(out) == [row | {"model": "other"} for row in steady(warm.folder / "first")]
    notes = next(row for row in rows_of(out) if row["arm"] == "notes")
    writer = notes["context_usage"]["writer"]
    assert (writer["cached"], notes["context_cost"]["writer"]["usd"]) == (writer["calls"], 0)
    assert not any(line["cost"].get("writer") for line in lines_of(out / "spending.jsonl"))
    assert "Differences: 0" in sbench("replay", out, "--verify", "--no-simulation").stdout
    costs = []
    for run in (warm.folder / "first", out):
        sbench("report", run, "--pages", 0, "--out", tmp_path / run.name)
        costs.append(columns(tmp_path / run.name, "cost", "USD", "USD uncached"))
    (paid, needed), (paid_again, needed_again) = (zip(*cost, strict=True) for cost in costs)
    assert (paid_again != paid, needed_again) == (True, needed)


@pytest.mark.soak
def test_two_runs_at_once_make_damaged_entries_again(warm, cache):
    entries = sorted(cache.glob("*/*"))
    for number, entry in enumerate(entries):
        data = entry.read_bytes()
        middle = len(data) // 2
        entry.write_bytes(data[:middle] + (b"" if number % 2 else b"??" + data[middle + 2 :]))
    outs = ("one", "two")
    runs = [start(*warm.flags(out), "--arms", "blind,notes") for out in outs]
    for run, out in zip(runs, outs, strict=True):
        said = run.communicate()[0]
        assert run.returncode == 0, said
        assert steady(warm.folder / out) == steady(warm.folder / "first")[:2]
    assert "0 simulated" in sbench(*warm.flags("three"), "--arms", "blind,notes").stdout


def test_a_moved_run_is_whole_holds_each_frame_once_and_takes_an_arm(first, tmp_path):
    moved = shutil.copytree(first.folder / "first", tmp_path / "moved")
    sbench("report", moved)
    files = {p.stat().st_ino: p.read_bytes() for p in moved.rglob("*") if p.is_file()}
    jpegs = [data for data in files.values() if data.startswith(b"\xff\xd8\xff")]
    assert len(jpegs) == len(set(jpegs)) == len(list(moved.glob("frames/*"))) > 5
    assert list(moved.glob("report/frames/*.jpg"))
    said = sbench(*first.flags("first")[:-1], moved, "--arms", "history").stdout
    assert "4 rows are there already; 1 to go" in said
    assert "Differences: 0" in sbench("replay", moved, "--verify", "--no-simulation").stdout
    shown = sbench("memory", "show", moved / "episodes/small/frames/0/queries/tomato").stdout
    assert "memory/frames.json" in shown


def test_an_export_needs_no_other_folder(first, tmp_path):
    run, out = first.folder / "first", tmp_path / "whole"
    sbench("replay", run, "--export", out)
    frames = {path.read_bytes() for path in run.glob("frames/*")}
    with AnyReader([out / CONTEXT / "bag"]) as reader:
        messages = [(c.topic, reader.deserialize(d, c.msgtype)) for c, _, d in reader.messages()]
    images = [bytes(m.data) for topic, m in messages if topic.endswith("/compressed")]
    assert images
    assert set(images) <= frames
    assert {"/tf", "/joint_states", "/exo_camera/camera_info", "/clock"} <= dict(messages).keys()
    query = out / "episodes/small/frames/0/queries/tomato"
    picture = lines_of(query / "calls.jsonl")[0]["request"]["parts"][-1]["sha256"]
    assert hashlib.sha256((query / f"images/{picture}.jpg").read_bytes()).hexdigest() == picture
    assert (query / "memory/frame-000.jpg").read_bytes() in frames
    sbench("replay", run, "small/notes/0/tomato", "--context", "--export", tmp_path / "one")
    assert (tmp_path / "one/memory/notes.txt").read_text()
    alone = shutil.copytree(run / CONTEXT / "bag", tmp_path / "alone")
    assert "refers to its run's frames" in load_bag(alone).damage


def test_a_lost_frame_has_its_units_done_again(first, tmp_path):
    run = shutil.copytree(first.folder / "first", tmp_path / "run")
    query = "episodes/small/notes/0/queries/tomato"
    own, earlier = (json.loads((run / u / "checksums.json").read_text()) for u in (query, CONTEXT))
    lost = run / f"frames/{min(set(own['frames']) - set(earlier['frames']))}.jpg"
    jpeg = lost.read_bytes()
    lost.write_bytes(jpeg[::-1])
    assert lost.name in sbench(*first.flags("first")[:-1], run, "--arms", ARMS).stdout
    assert lost.read_bytes() == jpeg
    assert steady(run) == steady(first.folder / "first")


def test_an_overflow_is_not_shared_and_other_weights_are_not_added_to_a_run(tmp_path):
    listed, full = {"root": "/weights/one"}, [True]

    def respond(body):
        if full and "MemoryWrite" in str(body["tools"]) and "[t=" in text_of(body):
            return refusal(400, "This model's maximum context length is 4096 tokens.")
        return by_rules(body)

    with ChatServer(respond, listed=listed) as server:
        suite = write(tmp_path / "suite", small())
        flags = ["run", suite, "--arms", "notes", *served_by(server, tmp_path, images=False)]
        for out in ("narrow", "wide"):
            sbench(*flags, "--out", tmp_path / out)
            full.clear()
        listed["root"] = "/weights/two"
        said = sbench(*flags, "--out", tmp_path / "wide", "--repeats", 2, expect=2).stderr
    rows = [*rows_of(tmp_path / "narrow"), *rows_of(tmp_path / "wide")]
    assert [row["outcome"] for row in rows] == ["overflow", "done"]
    assert "writer.base_url now lists other weights" in said
