"""Generated episodes, and those of the manual, through the graph."""

import re

import pytest
from rosbags.highlevel import AnyReader

from sbench_ros.episodes.generator import generate
from sbench_ros.episodes.suite_writer import write_suite
from support.episodes import EXAMPLES
from support.runs import rows_of, sbench


def test_the_episodes_of_the_manual_can_be_copied_and_solved(tmp_path):
    page = (EXAMPLES.parent / "docs/episodes.md").read_text()
    for number, text in enumerate(re.findall(r"```yaml\n(format:.*?)```", page, re.DOTALL)):
        (tmp_path / f"{number}.yaml").write_text(text)
    sbench("run", tmp_path, EXAMPLES / "families", "--arms", "notes", "--out", tmp_path / "out")
    assert [row["success"] for row in rows_of(tmp_path / "out")] == [True] * 7


@pytest.fixture(scope="module")
def interrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    episodes = [e for e in generate("resuming", 1, 8, 0) if "interrupted" in e["id"]]
    write_suite(episodes[:1], folder / "suite")
    sbench("run", folder / "suite", "--arms", "notes", "--out", folder / "out")
    (row,) = rows_of(folder / "out")
    return row, folder / "out" / row["bag"]


def test_an_interruption_comes_after_one_placement_and_is_no_breach_of_the_budget(interrupted):
    row, bag = interrupted
    with AnyReader([bag]) as reader:
        answers = [c for c in reader.connections if c.topic == "/agent/answer"]
        outcomes = [
            reader.deserialize(d, c.msgtype).outcome for c, _, d in reader.messages(answers)
        ]
    assert outcomes == ["stopped", "done", "done"]
    assert (row["success"], row["object_match"], row["procedure_match"]) == (True, True, True)
