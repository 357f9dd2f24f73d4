"""Causes at report time: from stored rows, from bags, and from a judge."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.report import diagnosis
from sbench_ros.report.diagnosis import build_judge, diagnose
from sbench_ros.storage.stored_run import open_run
from support.chat_server import DROP, ChatServer, call, text_of
from support.episodes import small, write
from support.replaying import rewrite_bag
from support.reports import columns, report
from support.runs import sbench, served_by

SAMPLES = Path(__file__).parents[1] / "samples"
NOTE = 'Essen gehört auf den Schreibtisch. "## Claim"'


def german(body):
    """It notes the rule once, and then gives up."""
    if "Abort" in json.dumps(body["tools"]):
        return call("Abort", reason="Keine Lust.")
    return call("MemoryWrite", notes=[] if NOTE in text_of(body) else [NOTE])


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    suite = write(folder / "suite", small(context=[{"say": "Put the food on the desk."}]))
    with ChatServer(german) as server:
        flags = served_by(server, folder, images=False)
        sbench("run", suite, "--arms", "notes", "--out", folder / "run", *flags)
    return folder / "run"


@pytest.fixture
def run(stored, tmp_path):
    return open_run(shutil.copytree(stored, tmp_path / "run"))


def judged(run, server):
    found = diagnose(run, build_judge(run.manifest.settings, "test-model", server.url))
    return found.of(run.rows[0]), found.problems


def files_of(run):
    return {path: path.read_bytes() for path in run.path.rglob("*") if path.is_file()}


def test_without_a_judge_free_text_is_undecided_and_no_bag_is_opened(run, monkeypatch):
    monkeypatch.delattr(diagnosis, "read_recording")
    found = diagnose(run).of(run.rows[0])
    assert (found.label, found.induced, found.model_labelled) == ("undecided", None, False)
    assert found.quotes == (f"[t=1] {NOTE}",)


@pytest.mark.parametrize(("stated", "cause"), [(True, "read"), (False, None)])
def test_a_judge_settles_it_once_and_changes_nothing_else(run, stated, cause):
    before = files_of(run)
    with ChatServer(lambda body: call("Verdict", stated=stated, lines=[1, 99])) as server:
        found, problems = judged(run, server)
    assert (found.cause, found.induced, found.model_labelled) == (cause, stated, True)
    assert (found.quotes, problems) == ((f"[t=1] {NOTE}",), ())
    (asked,) = (text_of(json.loads(body)) for body in server.bodies)
    assert "food (such as the tomato) belong on the desk" in asked
    assert asked.count("\n## Claim") == 1
    assert judged(run, server) == (found, ())  # The server has gone.
    after = files_of(run)
    assert before.items() < after.items()
    assert {path.parts[-3] for path in after.keys() - before.keys()} == {"judge"}


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (DROP, "gave no reply"),
        ({"role": "assistant", "content": "Perhaps."}, "two invalid replies"),
        (call("Verdict", stated="perhaps", lines=[]), "two invalid replies"),
    ],
)
def test_a_judge_without_a_verdict_leaves_the_row_undecided_and_says_so(
    run, reply, told, monkeypatch
):
    monkeypatch.setattr("sbench_ros.agent.llm.openai._client._back_off_s", lambda tries: 0.0)
    with ChatServer(lambda body: reply) as server:
        found, (problem,) = judged(run, server)
    assert (found.cause, found.model_labelled) == (None, False)
    assert told in problem
    assert told in found.evidence[-1]
    assert "No model server answers" in judged(run, server)[1][0]
    assert not (run.path / "judge").exists()


def test_a_report_asks_the_judge_once_and_calls_its_verdicts_model_labelled(run):
    with ChatServer(lambda body: call("Verdict", stated=True, lines=[1])) as server:
        for _ in range(2):
            report(run.path, "--judge-model", "test-model", "--base-url", server.url)
    assert len(server.bodies) == 1
    assert columns(run.path, "causes", "read", "undecided", "Model-labelled") == [("1", "0", "1")]
    (page,) = (run.path / "report/queries").iterdir()
    assert "was not applied (model-labelled)" in page.read_text()


def test_a_stored_verdict_is_read_and_a_damaged_one_is_asked_for_again(run):
    with ChatServer(lambda body: call("Verdict", stated=False, lines=[])) as server:
        judged(run, server)
        (entry,) = (run.path / "judge").rglob("*.json")
        shutil.copy(SAMPLES / "judge-1" / "verdict.json", entry)
        assert judged(run, server)[0].cause == "read"
        entry.write_text('{"format": 1, "sta')
        assert judged(run, server)[0].induced is False
    assert len(server.bodies) == 2


@pytest.mark.parametrize(("model", "url"), [(None, "http://127.0.0.1/v1"), (" ", None)])
def test_a_judge_needs_a_name(run, model, url):
    with pytest.raises(InputError, match="--judge-model"):
        build_judge(run.manifest.settings, model, url)


def test_rows_without_a_diagnosis_get_one_from_their_bags(tmp_path):
    run = open_run(shutil.copytree(SAMPLES / "format-1" / "run", tmp_path / "run"))
    notes, frames, oracle = map(diagnose(run).of, run.rows)
    assert (notes.induced, frames.induced, oracle.induced) == (True, None, True)
    assert any("Put the food in the box." in line for line in notes.quotes)
    assert (frames.label, frames.evidence[-1]) == ("undecided", "The memory is made of pictures.")

    bag = run.query_folder(run.rows[1]) / "bag"
    (bag / "bag_0.mcap").write_bytes(b"junk")
    found = diagnose(replace(run, rows=run.rows[:2]))
    assert str(bag) in "".join(found.problems)
    assert (found.of(run.rows[0]), found.of(run.rows[1]).cause) == (notes, None)


def test_a_corrupt_bag_that_still_decodes_is_named(tmp_path):
    run = open_run(shutil.copytree(SAMPLES / "format-1" / "run", tmp_path / "run"))
    bag = run.query_folder(run.rows[1]) / "bag"
    rewrite_bag(bag, lambda _, data: data.replace(b'"placed":{"egg"', b'"placed":{"eel"'))
    found = diagnose(run)
    assert f"{bag} is corrupt: its messages disagree" in found.problems[0]
    assert found.of(run.rows[0]).induced
