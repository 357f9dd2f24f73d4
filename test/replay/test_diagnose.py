"""`sbench diagnose`, on the real graph, with an arm of pictures and a plug-in's own words."""

import json
import os
import re
import shutil
from dataclasses import replace
from functools import partial

import pytest
import yaml
from typer.testing import CliRunner

from sbench_ros.cli._app import app
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.perception import LogEntry
from sbench_ros.episodes.resolved import QueryEvidence, ResolvedRequest
from sbench_ros.replay.supplied_evidence import evidence_lines
from sbench_ros.report.diagnosis import diagnose as diagnoses_of
from sbench_ros.scoring.diagnosis import Diagnosis, SecondTry
from sbench_ros.storage.run_folder import locked
from sbench_ros.storage.stored_run import open_run
from support.chat_server import ChatServer, call, text_of
from support.episodes import query, script_of, small, write
from support.replaying import RUN, SAMPLES, copy_of, fingerprint, replay
from support.reports import arm, columns, store
from support.rules_server import by_rules
from support.runs import rows_of, sbench

PLUGIN = """
from sbench_ros.memory import Arm

class Tally(Arm):
    steps = 0
    def write(self, experience): self.steps += 1
    def read(self): return [f"Bisher {self.steps} Schritte"]
    def save(self): return {".steps": str(self.steps).encode()}
    def load(self, files): self.steps = int(files[".steps"])
"""
EVIDENCE = {"channel": ["heard", "done"], "steps": [1, 2]}
CONTEXT = [
    {"say": "Nice day."},
    {"say": "Put the food on the desk."},
    {"move": "apple", "to": "desk"},
]
QUERIES = [query(evidence=EVIDENCE), query(id="deaf", say="Tidy this away.", evidence=EVIDENCE)]


def reads_text_only(body):
    """It gives up unless its memory has stamped sentences, and on one request whatever it has."""
    text = text_of(body)
    if "Tidy this away." in text or "] The user said" not in text:
        return call("Abort", reason="No idea.")
    return by_rules(body)


@pytest.fixture(scope="module")
def server():
    with ChatServer(reads_text_only) as started:
        yield started


@pytest.fixture(scope="module")
def stored(tmp_path_factory, server):
    """A run, and the environment in which its plug-in is installed."""
    folder = tmp_path_factory.mktemp("diagnose")
    (folder / "mine.py").write_text(PLUGIN)
    (info := folder / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[sbench_ros.arms]\ntally = mine:Tally\n")
    paths = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    settings = {"agent": "openai", "arms": ["frames", "tally", "blind"], "perception": "detector"}
    settings["model"] = {"name": "test-model", "base_url": server.url, "retries": 0}
    settings["prices"] = {"test-model": {"prompt": 1000, "completion": 1000}}
    (folder / "settings.yaml").write_text(yaml.safe_dump(settings))
    suite = write(folder / "suite", small(context=CONTEXT, queries=QUERIES))
    flags = ["--config", folder / "settings.yaml", "--out", folder / "run"]
    assert "sbench diagnose" in sbench("run", suite, *flags, env=environment).stdout
    return folder / "run", environment


@pytest.fixture
def run(stored, tmp_path):
    return copy_of(stored[0], tmp_path)


@pytest.fixture
def installed(stored):
    """`sbench` with the plug-in, and with no terminal at which to confirm."""
    return partial(sbench, env=stored[1], input="")


@pytest.fixture
def diagnose(installed):
    return partial(installed, "diagnose")


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(SAMPLES / "diagnoses-1", tmp_path / "sample")


def refusal(*arguments):
    done = CliRunner().invoke(app, ["diagnose", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 2, done.output
    return done.output


def test_the_cost_is_shown_and_nothing_is_spent_without_a_yes(run, server, diagnose):
    before, asked = fingerprint(run), len(server.bodies)
    said = diagnose(run).stdout
    assert "Failures: 6. To ask again with their evidence: 4." in said
    assert "calls, $" in said
    assert "Nothing was spent" in said
    assert (fingerprint(run), len(server.bodies)) == (before, asked)


def test_second_tries_decide_causes_resume_and_change_no_row(run, server, diagnose, installed):
    before, asked = fingerprint(run), len(server.bodies)
    assert [row["cause"] for row in rows_of(run)] == [None] * 4 + ["write"] * 2
    assert "sbench diagnose" in installed("replay", run).stdout
    assert "Stopped by --max-cost" in diagnose(run, "--yes", "--max-cost", 1e-6, expect=1).stderr
    assert "Asked again: 2 write, 2 read." in diagnose(run, "--yes").stdout
    assert before.items() < fingerprint(run).items()

    prompts = "\n".join(text_of(json.loads(body)) for body in server.bodies[asked:])
    assert '[t=3] The user said: "Put the food on the desk."' in prompts
    assert re.search(r"\[t=\d\] I put the \w+ apple .* on the desk", prompts)
    assert "Nice day" not in prompts

    asked = len(server.bodies)
    assert "with their evidence: 0." in diagnose(run).stdout
    assert len(server.bodies) == asked
    listed = installed("replay", run).stdout
    assert [line.split()[1] for line in listed.splitlines()[:4]] == ["write", "read"] * 2
    assert "sbench diagnose" not in listed
    installed("report", run, "--pages", 0)
    assert columns(run, "causes", "write", "read", "Asked again")[0] == ("1", "1", "2")
    assert "Differences: 0." in installed("replay", run, "--verify", "--no-simulation").stdout


def test_a_damaged_context_is_named_and_not_asked_again(run, diagnose):
    (run / "episodes/small/frames/0/context/memory/frames.json").write_text("[]")
    done = diagnose(run, expect=1)
    assert "frames.json has changed" in done.stderr
    assert "with their evidence: 2." in done.stdout


def test_a_server_elsewhere_must_be_named_again(run, diagnose):
    manifest = json.loads((run / "run.json").read_text())
    manifest["settings"]["model"]["base_url"] = "https://models.invalid/v1"
    (run / "run.json").write_text(json.dumps(manifest))
    # Without --yes, so that nothing is contacted even if the guard fails.
    assert "give --base-url" in diagnose(run, expect=2).stderr


def test_what_would_give_no_sound_diagnosis_is_refused(run, sample, diagnose, tmp_path):
    (other := tmp_path / "other.yaml").write_text("{agent: openai, model: {name: larger}}")
    assert "needs the run's 'test-model'" in diagnose(run, "--config", other, expect=2).stderr
    assert "above 0" in refusal(sample, "--max-cost", "nan")
    with locked(sample):
        assert "another command" in refusal(sample)
    assert "scoring version 1" in refusal(RUN)
    assert "external" in refusal(store(tmp_path / "theirs", arm("notes", "-"), agent="external"))
    (sample / "diagnoses.json").write_text('{"format": 2}')
    assert "reads format 1, not 2" in refusal(sample)
    assert "reads format 1, not 2" in replay(sample)


def test_a_stored_file_still_settles_its_rows_but_not_one_that_was_run_again(sample):
    run = open_run(sample)
    assert [diagnoses_of(run).of(row).label for row in run.rows] == ["write", "read"]
    again = run.rows[0].model_copy(update={"skills": 9})
    assert diagnoses_of(replace(run, rows=(again,))).of(again).cause is None


@pytest.mark.parametrize(
    ("success", "knew", "cause", "went_to_old_place", "settled"),
    [
        (True, True, None, False, "write"),
        (True, True, None, True, "stale"),
        (False, True, "control", False, "write"),
        (False, False, None, True, "read"),
        (False, False, "overflow", False, None),
    ],
)
def test_what_a_second_try_shows(success, knew, cause, went_to_old_place, settled):
    second = SecondTry(success=success, object_match=knew, cause=cause)
    found = second.settle(Diagnosis(went_to_old_place=went_to_old_place))
    assert (found.cause, found.asked_again) == (settled, True)


def test_a_query_without_evidence_steps_gets_the_whole_context(tmp_path):
    (asked,) = script_of(tmp_path, small()).queries
    prompts = [Prompt(1), Prompt(1, text="Hello."), Prompt(2)]
    log = [LogEntry(1, (), ("I saw it (o1).",)), LogEntry(2, ("I went.",), ("I saw it (o1).",))]
    whole = ["[t=1] I saw it (o1).", '[t=2] The user said: "Hello."', "[t=3] I went."]
    assert evidence_lines(asked, prompts, log)[1:] == whole
    requests = (ResolvedRequest("First."), *asked.requests)
    online = replace(asked, requests=requests, evidence=QueryEvidence(("heard",), ()))
    assert evidence_lines(online, prompts, log)[1:] == [*whole, '[t=4] The user said: "First."']
