"""The solver wins a life's queries, wrong labels are found, and recall needs no model."""

import re
from xml.etree import ElementTree

import pytest

from sbench_ros.core.dialogue import Answer
from sbench_ros.episodes import write_episode
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.success import faults
from sbench_ros.scoring.trace import Trace
from sbench_ros.validation.validator import check_symbolically
from support.chat_server import ChatServer
from support.lives import tiny_life
from support.rules_server import by_rules
from support.runs import lines_of, rows_of, sbench, served_by


def test_the_solver_wins_every_query_of_a_fresh_week_and_the_labels_hold():
    flags = ("--family", "life", "--days", 7, "--houses", 1, "--seed", 815)
    report = sbench("validate", "--quick", *flags).stdout
    assert "Sound. Queries checked: 100." in report
    assert len(re.findall(r"^life: [a-z ]+ (\d+)/\1 ", report, re.M)) == 13
    assert "first quarter" in report


@pytest.mark.soak
@pytest.mark.timeout(0)
@pytest.mark.parametrize("days", [1, 7])
def test_a_fresh_life_validates_on_the_graph(tmp_path, days):
    flags = ("--family", "life", "--days", days, "--houses", 1, "--seed", 816)
    sbench("generate", *flags, "--out", tmp_path)
    assert "Sound." in sbench("validate", tmp_path).stdout


@pytest.mark.parametrize(
    ("steps", "repeats", "causes"),
    [
        ([0], False, []),
        ([1], False, ["with its evidence alone", "the ideal solver succeeds without"]),
        ([0], True, ["the ideal solver succeeds without"]),
    ],
)
def test_labels_that_are_wrong_or_not_the_only_evidence_are_defects(
    tmp_path, steps, repeats, causes
):
    life = tiny_life()
    life["queries"][0]["evidence"]["steps"] = steps
    said = life["context"][0]
    life["context"] += [{"say": said["say"], "means": said["means"]}] * repeats
    write_episode(life, tmp_path / "life.yaml")
    defects = check_symbolically(load_suite([tmp_path])).defects
    found = [defect.cause for defect in defects if defect.check == "wrong evidence"]
    assert len(found) == len(causes)
    assert all(map(str.startswith, found, causes))


@pytest.mark.parametrize("family", ["finding", "resuming", "restoring"])
@pytest.mark.parametrize(("outcome", "is_right"), [("abort", True), ("done", False)])
def test_where_nothing_is_known_only_giving_up_is_right(tmp_path, family, outcome, is_right):
    life = tiny_life()
    life["queries"][0] |= {
        "family": family,
        "ability": "nothing known",
        "expect": {"abstain": True},
    }
    write_episode(life, tmp_path / "life.yaml")
    (episode,) = load_suite([tmp_path])
    (query,), world = episode.queries, SymbolicWorld(episode.scene_spec.layout)
    world.apply(episode.context.start)
    unit = Unit.model_construct(meta=episode.meta.of_query(query), scene_spec=episode.scene_spec)
    trace = Trace([world.state()], answers=[Answer(outcome)])
    assert (faults(ScoredQuery(unit, query, trace)) == []) == is_right


def test_recall_without_a_graph_is_that_of_a_run_which_tells_speakers_and_times(tmp_path):
    write_episode(tiny_life(), life := tmp_path / "life.yaml")
    flags = ("--arms", "history,retrieval,blind")
    printed = sbench(
        "recall", life, *flags, "--budgets", "60,2000", "--out", tmp_path / "out"
    ).stdout
    recalled = {
        (r["arm"], r["budget"]): r["recalled"] for r in lines_of(tmp_path / "out/recall.jsonl")
    }
    assert recalled == {
        ("history", 60): False,
        ("history", 2000): True,
        ("retrieval", 60): True,
        ("retrieval", 2000): True,
        ("blind", 60): None,
        ("blind", 2000): None,
    }
    assert re.search(r"history \| 60 \| 0% .*\n.*history \| 2,000 \| 100%", printed)
    assert len(ElementTree.parse(tmp_path / "out/recall.svg").findall(".//{*}polyline")) == 6

    with ChatServer(by_rules) as server:
        flags += (*served_by(server, tmp_path), "--perception", "detector", "--memory-budget", 60)
        sbench("run", life, *flags, "--out", tmp_path / "run")
    rows = {row["arm"]: row for row in rows_of(tmp_path / "run")}
    assert {arm: row["recalled"] for arm, row in rows.items()} == {
        arm: recalled[arm, 60] for arm in rows
    }
    fields = ("family", "ability", "evidence", "age", "rivals", "context_steps")
    assert [*map(rows["blind"].get, fields)] == ["finding", "whose", [0], 4, 1, 5]
    prompts = str(server.bodies)
    for words in ("It was Monday (day 1), 08:00.", "The child said:", "It is Wednesday (day 3)."):
        assert words in prompts
    assert "ability" not in prompts.replace("capability", "")


def test_recall_refuses_an_arm_that_needs_a_model(tmp_path):
    write_episode(tiny_life(), life := tmp_path / "life.yaml")
    assert "notes: it has a writer" in sbench("recall", life, "--arms", "notes", expect=2).stderr
