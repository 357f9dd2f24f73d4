"""A matrix on the graph: one cost limit over its cells and its resumes, and one report."""

from types import SimpleNamespace

import pytest
import yaml
from typer.testing import CliRunner

import sbench_ros
from sbench_ros.cli._app import app
from sbench_ros.cli._replay_flags import ServerFlags
from sbench_ros.cli._run import TerminalListener
from sbench_ros.cli._stored_settings import stored_settings
from sbench_ros.runner.matrix import plan_matrix, run_matrix
from sbench_ros.runner.planning import read_settings
from sbench_ros.storage.stored_run import open_run
from support.chat_server import ChatServer, completion, prompt_tokens, usage
from support.episodes import EXAMPLES
from support.rules_server import by_rules
from support.runs import rows_of, sbench

KEYS = {"FIRST_KEY": "first-secret", "SECOND_KEY": "second-secret"}
PRICE = {"prompt": 0, "completion": 1000}  # A call costs one dollar.


def command(*words, expect=0):
    """In this process, so only for commands that start no graph."""
    result = CliRunner().invoke(app, [*map(str, words)])
    assert result.exit_code == expect, result.output
    return result.output


def respond(body):
    return completion(by_rules(body), usage=usage(prompt_tokens(body), 1000))


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """One model is run. Another is added, and stopped by what the first has spent."""
    folder = tmp_path_factory.mktemp("matrix")
    config, out = folder / "matrix.yaml", folder / "out"
    with (
        ChatServer(respond, ["org/small"], KEYS["FIRST_KEY"]) as first,
        ChatServer(respond, ["big"], KEYS["SECOND_KEY"]) as second,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, key in KEYS.items():
            patch.setenv(name, key)
        big = {"name": "big", "base_url": second.url, "api_key_env": "SECOND_KEY"}
        settings = {
            "episodes": str(EXAMPLES / "teapot/teapot-a.yaml"),
            "agent": "openai",
            "arms": ["history"],
            "model": {"base_url": first.url, "api_key_env": "FIRST_KEY", "images": False},
            "models": ["org/small", big],
            "prices": {"org/small": PRICE, "big": PRICE},
        }
        config.write_text(yaml.safe_dump(settings))
        found = SimpleNamespace(config=config, out=out, first=first, second=second, big=big)
        found.dry = command(
            "run", "--config", config, "--out", out, "--dry-run", "--max-cost", 0.01
        )
        found.contacted = [*first.paths, *second.paths]

        def run(**arguments):
            return sbench_ros.run(config=config, out=out, quiet=True, **arguments)

        wrong = plan_matrix(
            read_settings(config, models=["org/small", big | {"name": "huge"}]), out
        )
        with pytest.raises(sbench_ros.InputError) as found.refused:
            run_matrix(wrong, "", TerminalListener())
        found.before_refusal = len(first.bodies), out.exists()
        run(model="org/small")
        found.usd = len(first.bodies)
        with pytest.raises(sbench_ros.IncompleteRunError) as found.stopped:
            run(models=[big], max_cost=found.usd)
        found.calls_when_stopped = len(second.bodies)
        found.unfinished_page = (out / "report.html").read_text()
        found.results = run(max_cost=100)
        yield found


def test_a_dry_run_estimates_each_cell_and_their_sum_and_contacts_nothing(job):
    calls = [int(line.split()[2]) for line in job.dry.splitlines() if line.startswith("In all:")]
    assert len(calls) == 2
    assert f"In the whole matrix: {sum(calls)} calls" in job.dry
    assert "--max-cost 0.01 is likely to stop the matrix" in job.dry
    assert not job.contacted


def test_a_fault_in_the_last_cell_is_found_before_the_first_spends(job):
    assert str(job.refused.value).startswith("huge with stepwise: ")
    assert job.before_refusal == (0, False)


def test_the_limit_counts_what_a_model_has_spent_that_is_no_longer_listed(job):
    error = job.stopped.value
    assert f"Stopped by --max-cost {job.usd}." in error.stopped
    assert job.calls_when_stopped == 0
    assert list(error.results.rows.model) == ["org/small"]
    assert "big_stepwise has no rows. Queries that have yet to run: 1." in job.unfinished_page
    assert "so far, " in job.unfinished_page.lower()


def test_a_higher_limit_runs_only_what_is_missing(job):
    rows = job.results.rows
    assert list(zip(rows.model, rows.success, strict=True)) == [("org/small", True), ("big", True)]
    assert len(job.first.bodies) == job.usd
    assert rows.usd.sum() == len(job.first.bodies) + len(job.second.bodies)
    assert not job.results.warnings
    assert rows.equals(sbench_ros.load(job.out).rows)


def test_rows_in_their_files_say_their_model_planner_suite_and_length_of_context(job):
    (row,) = rows_of(job.out / "big_stepwise")
    said = [row[field] for field in ("agent", "model", "planner", "suite", "context_steps")]
    assert said == ["openai", "big", "stepwise", "teapot-a.yaml", 1]
    command("replay", job.out / "big_stepwise", "--verify", "--no-simulation")


def test_each_server_gets_only_its_own_key_and_no_file_has_one(job):
    assert {*job.first.authorizations} == {"Bearer first-secret"}
    assert {*job.second.authorizations} == {"Bearer second-secret"}
    files = [path for path in job.out.rglob("*") if path.is_file()]
    assert not [path for path in files if b"-secret" in path.read_bytes()]


def test_one_report_compares_the_cells(job):
    assert "2 of 2 queries have a page" in command("report", job.out)
    arms = (job.out / "report/csv/arms.csv").read_text()
    assert "small" in arms
    assert "big" in arms
    assert "has no rows" not in (job.out / "report.html").read_text()


@pytest.mark.parametrize("words", [("replay", "--verify"), ("diagnose",), ("export",)])
def test_a_command_for_one_run_names_the_sub_folders(job, words):
    said = command(words[0], job.out, *words[1:], expect=2)
    assert f"Give one of its sub-folders:\n  {job.out}/org-small-" in said


def test_a_matrix_is_refused_on_ray(job):
    said = command("run", "--config", job.config, "--ray", "127.0.0.1:1", "--dry-run", expect=2)
    assert "--ray: a matrix runs on one machine" in said


def test_a_fork_or_diagnosis_takes_its_cells_server_and_key_from_the_file(job):
    run = open_run(job.out / "big_stepwise")
    model = stored_settings(run, ServerFlags(config=job.config)).model
    assert model.model_dump(include=job.big.keys()) == job.big


@pytest.mark.soak
def test_the_command_stops_within_a_later_cell_and_goes_on(tmp_path):
    with ChatServer(respond, ["a", "b"]) as server:
        settings = {
            "agent": "openai",
            "arms": ["blind", "history"],
            "models": ["a", "b"],
            "planners": ["stepwise", "plan-first"],
            "prices": {"a": PRICE, "b": PRICE},
            "model": {"base_url": server.url, "images": False},
        }
        (tmp_path / "m.yaml").write_text(yaml.safe_dump(settings))
        words = "run", EXAMPLES / "teapot", "--config", "m.yaml", "--out", "out"
        said = sbench(*words, "--max-cost", 20, expect=1, cwd=tmp_path).stdout
        assert "Stopped by --max-cost 20." in said
        assert 20 <= len(server.bodies) <= 30
        assert len(rows_of(tmp_path / "out/a_stepwise")) == 4
        spent = len(server.bodies)
        sbench(*words, "--max-cost", 20, expect=1, cwd=tmp_path)
        assert len(server.bodies) == spent
        sbench(*words, "--jobs", 2, cwd=tmp_path)
    rows = sbench_ros.load(tmp_path / "out").rows
    assert list(rows.groupby(["model", "planner", "arm"]).size()) == [2] * 8
    assert rows[rows.arm == "history"].pair_won.all()
