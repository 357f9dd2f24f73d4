"""A small life on the real graph: its pages, its captions and its progress."""

import os
import re
import shutil
from contextlib import contextmanager, nullcontext
from html import unescape
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from sbench_ros.replay import video_shots
from sbench_ros.report.timeline import TimelineEntry, shortened
from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.run import run_locally
from sbench_ros.storage.bag import load_bag
from sbench_ros.storage.recording import read_recording
from support.episodes import small, write
from support.reports import columns, report

MINE = "The apple is mine. <img src=x> {{ 7 }}"
CHATTER = 300
CONTEXT = [
    {"say": MINE, "by": "child", "day": 1, "time": "08:15"},
    {"move": "apple", "to": "desk"},
    *({"say": f"Chatter number {n}.", "day": 2 + n // 100} for n in range(CHATTER)),
    {"go": "hall"},
]
QUERY = {
    "id": "whose",
    "family": "finding",
    "ability": "whose",
    "day": 5,
    "time": "09:00",
    "say": "Bring me the apple.",
    "expect": {"held": "apple"},
    "evidence": {"channel": ["heard", "done"], "steps": [0, 1], "rivals": list(range(2, 42))},
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder, counts = tmp_path_factory.mktemp("life"), {}
    suite = write(folder / "suite", small(family="life", context=CONTEXT, queries=[QUERY]))

    @contextmanager
    def context_progress(unit, steps):
        yield counts.setdefault((unit.arm, steps), []).append

    listener = SimpleNamespace(
        tell=print, progress=lambda *_: nullcontext(print), context_progress=context_progress
    )
    flags = {"episodes": [str(suite)], "arms": "history", "memory_budget": 200}
    with patch.dict(os.environ), patch("sbench_ros.runner.context_progress._POLL_S", 0.02):
        run_locally(make_plan(None, folder / "run", **flags), "", listener)
    return SimpleNamespace(run=folder / "run", counts=counts)


def page_of(run):
    (file,) = (run / "report/queries").iterdir()
    return file.read_text()


def test_the_page_has_the_evidence_with_its_speaker_and_not_the_whole_life(ran):
    with patch("sbench_ros.storage.recording.load_bag", wraps=load_bag) as load:
        report(ran.run)
    (read,) = (call for call in load.call_args_list if call.args[0].parent.name == "context")
    assert read.kwargs == {"frames": False}
    page = page_of(ran.run)
    evidence = page[page.index("Steps of evidence") : page.index("Rival steps")]
    assert "Monday (day 1), 08:15" in evidence
    assert re.findall(r'"kind">(child|user)<', evidence) == ["child"]
    assert MINE in unescape(evidence)
    assert "<img src=x" not in page
    assert "not shown" in evidence
    assert "Rival steps: the last 15 of 40" in page
    assert "Asked by the user, Friday (day 5), 09:00" in page
    assert all(f">{day}<" in page for day in ("Mon 1", "Thu 4"))
    assert f"Chatter number {CHATTER - 1}." in page
    assert "Chatter number 150." not in page
    frames = {f"frames/{path.name}" for path in (ran.run / "report/frames").iterdir()}
    assert frames == set(re.findall(r'src="\.\./(.*?)"', page))
    assert "<img" in evidence
    assert columns(ran.run, "recall", "Budget in tokens", "Evidence recall rate") == [("200", "0")]


@pytest.mark.parametrize("lost", ["frames", "episodes/small/history/0/context/bag"])
def test_a_life_with_missing_files_still_has_a_page_that_says_so(ran, tmp_path, lost):
    run = shutil.copytree(ran.run, tmp_path / "run")
    shutil.rmtree(run / lost)
    assert "missing" in report(run)
    assert "missing" in page_of(run)


def test_a_long_memory_is_cut_and_words_are_not():
    said = TimelineEntry("person", quotes=[("plain", "x" * 5000)])
    lines = TimelineEntry("recalled", quotes=[("plain", f"{n} {'y' * 50}") for n in range(9000)])
    one_line = TimelineEntry("memory", quotes=[("added", "z" * 10**6)])
    words, recalled, written = shortened([said, lines, one_line], 2000)
    assert words == said
    assert recalled.quotes[-1] == lines.quotes[-1]
    assert recalled.left_out == 9000 - len(recalled.quotes) > 8900
    assert len(written.quotes[0][1]) < 1100


def test_a_videos_captions_name_the_speaker_and_the_time(ran):
    bag = ran.run / "episodes/small/history/0/context/bag"
    shots = video_shots.shots_of(read_recording(bag, video_shots.TOPICS), {})
    speeches = {shot.speech for shot in shots}
    assert f'child, Monday (day 1), 08:15: "{MINE}"' in speeches
    assert 'user, Tuesday (day 2): "Chatter number 0."' in speeches


def test_the_runner_hears_of_a_long_contexts_steps_and_stores_no_count(ran):
    (((arm, steps), counts),) = ran.counts.items()
    assert (arm, steps) == ("history", CHATTER + 6)
    done = [count.done for count in counts]
    assert done
    assert done == sorted(done)
    assert done[-1] <= steps
    assert not any(count.is_played for count in counts)
    assert not list(ran.run.rglob("steps-done"))
