"""Cost, its estimate and its limit."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from sbench_ros.cli._app import app
from sbench_ros.core.dialogue import ModelCall
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ReplyDetails
from sbench_ros.episodes.unit import Price
from sbench_ros.report.closing_table import closing_table, cost_line
from sbench_ros.runner.estimate import estimate
from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.sweep import Sweep
from sbench_ros.scoring.cost import cost_of, dollars, paid_call, priced
from sbench_ros.storage.run_folder import RunFolder
from sbench_ros.storage.spending import CostLimitError, Spending
from sbench_ros.storage.unit_folder import UnitFolder
from support.chat_server import ChatServer, is_padded, text_of
from support.episodes import query, small, write
from support.rules_server import by_rules
from support.runs import rows_of, sbench

SAMPLES = Path(__file__).parents[1] / "samples"
PRICES = {"big": {"prompt": 100, "completion": 400}, "small": {"prompt": 10, "completion": 40}}
PLANNER = {"planner": Price(prompt=2, completion=10)}


def config(folder, url="http://127.0.0.1:1/v1", **changes):
    episode = small(queries=[query(), query(id="again", say="Tidy this up.")])
    settings = {
        "episodes": str(write(folder / "suite", episode)),
        "agent": "openai",
        "arms": "notes",
        "model": {"name": "big", "base_url": url, "retries": 0, "images": False},
        "writer": {"name": "small"},
        "prices": PRICES,
    }
    (folder / "settings.yaml").write_text(yaml.safe_dump(settings | changes))
    return folder / "settings.yaml"


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """A dry run, a run that the limit stops, and one that goes on. `bill` is the server's own."""
    folder, bill = tmp_path_factory.mktemp("limited"), []

    def respond(body):
        reply, price = by_rules(body), PRICES[body["model"]]
        tokens = len(text_of(body)) // 3, len(json.dumps(reply)) // 3
        bill.append((tokens[0] * price["prompt"] + tokens[1] * price["completion"]) / 1e6)
        return reply

    with ChatServer(respond, models=("big", "small")) as server:
        command = ["run", "--config", config(folder, server.url), "--out", folder / "out"]
        found = {"estimate": estimate(make_plan(folder / "settings.yaml", folder / "out")).likely}
        found["dry"] = CliRunner().invoke(app, [*map(str, command), "--dry-run"]).stdout
        assert not server.authorizations
        assert not (folder / "out").exists()
        found["stopped"] = sbench(*command, "--max-cost", 0.15, expect=1).stdout
        found["first_bill"], found["first_rows"] = list(bill), rows_of(folder / "out")
        plan = make_plan(folder / "settings.yaml", folder / "out", max_cost=0.15)
        again = Sweep(plan.jobs, RunFolder(plan))
        again.run(graphs=[None], on_row=None)
        found["again"] = again.stopped
        found["finished"] = sbench(*command, "--max-cost", 50).stdout
        found["requests"] = sum(not is_padded(json.loads(body)) for body in server.bodies)
    return found | {"bill": bill, "rows": rows_of(folder / "out"), "folder": folder}


def test_the_limit_stops_a_run_and_a_higher_one_resumes_it(limited):
    assert "Stopped by --max-cost 0.15" in limited["stopped"]
    assert "Stopped by --max-cost 0.15" in limited["again"]
    assert 0.15 <= sum(limited["first_bill"]) < 0.75 * sum(limited["bill"])
    assert limited["first_rows"] == []
    assert [row["success"] for row in limited["rows"]] == [True, True]


def test_the_folder_has_spent_what_the_server_billed_but_for_a_call_in_flight(limited):
    spent = float(re.search(r"failed units included: .* \$([\d.]+) in all", limited["finished"])[1])
    assert -0.005 <= sum(limited["bill"]) - spent < 2 * max(limited["bill"]) + 0.005  # In cents.


def test_rows_count_a_context_once_and_no_cached_reply(limited):
    first, second = limited["rows"]
    assert first["context_cost"]["writer"]["calls"] == first["context_usage"]["writer"]["calls"]
    assert second["context_cost"] == {}
    used, paid = first["usage"]["planner"], first["cost"]["planner"]
    assert used["cached"] > 0
    assert paid["calls"] == used["calls"] - used["cached"]
    assert paid["usd"] == pytest.approx(
        (paid["prompt_tokens"] + 4 * paid["completion_tokens"]) / 1e4
    )
    assert re.search(r"Cost of notes: planner \$[\d.]+, writer \$[\d.]+;", limited["finished"])


def test_a_dry_run_foresees_the_calls_and_roughly_the_cost(limited):
    calls = sum(cost.calls for cost in limited["estimate"].values())
    assert 0 <= limited["requests"] - calls <= 1
    usd = sum(cost.usd for cost in limited["estimate"].values())
    assert usd == pytest.approx(sum(limited["bill"]), rel=0.35)
    assert f"In all: {calls} calls, {dollars(usd)}." in limited["dry"]


def test_only_missing_work_is_estimated(limited, tmp_path):
    out = shutil.copytree(limited["folder"] / "out", tmp_path / "out")
    shutil.rmtree(out / "episodes/small/notes/0/queries/again")
    likely = estimate(make_plan(limited["folder"] / "settings.yaml", out)).likely
    used = limited["rows"][1]["usage"]
    assert {role: c.calls for role, c in likely.items()} == {r: u["calls"] for r, u in used.items()}


def test_a_stored_run_is_unpriced_until_it_is_given_prices(tmp_path):
    sample = shutil.copytree(SAMPLES / "format-1", tmp_path / "sample")
    plan = make_plan(sample / "settings.yaml", sample / "run")
    _, notes = closing_table(Sweep(plan.jobs, RunFolder(plan)).rows)
    assert "Cost of notes: planner unpriced, writer unpriced." in notes
    settings = yaml.safe_load((sample / "settings.yaml").read_text())
    settings["prices"] = {settings["model"]["name"]: {"prompt": 1, "completion": 0}}
    (sample / "settings.yaml").write_text(yaml.safe_dump(settings))
    plan = make_plan(sample / "settings.yaml", sample / "run")
    row = Sweep(plan.jobs, RunFolder(plan)).rows[0]
    assert row.cost["planner"].usd == row.usage["planner"].prompt_tokens / 1e6


def test_a_limit_needs_a_price_for_each_model_in_use(tmp_path):
    file = config(tmp_path, prices={"big": PRICES["big"]}, judge={"name": "third"})
    with pytest.raises(InputError, match="'small', the writer's model, has no price"):
        make_plan(file, None, max_cost=1)
    file = config(tmp_path, judge={"name": "third"})
    make_plan(file, None, max_cost=1)
    with pytest.raises(InputError, match="'third', the judge's model, has no price"):
        make_plan(file, None, max_cost=1, planner="ledger")


def asked(prompt_tokens=1000, **more):
    return ModelCall("planner", "{}", "{}", prompt_tokens=prompt_tokens, **more)


def test_what_cannot_be_priced_never_reads_as_nothing():
    assert cost_line(cost_of([asked(), asked(cached=True)], PLANNER)) == "planner $0.00200"
    assert cost_line(cost_of([asked()], {})) == "planner unpriced"
    assert cost_line(cost_of([asked(), asked(0)], PLANNER)) == "planner unknown (no token counts)"
    assert [dollars(usd) for usd in (0, 2e-6, 0.5, 1234.5)] == [
        "$0.00",
        "$0.00000200",
        "$0.500",
        "$1,234.50",
    ]


def test_a_killed_unit_is_counted_once_however_the_run_ends(tmp_path):
    def reopen():
        return Spending(tmp_path, [tmp_path / "unit"], PLANNER, 0.005)

    (tmp_path / "unit").mkdir()
    UnitFolder(tmp_path / "unit").append_call(asked(), None)
    UnitFolder(tmp_path / "unit").append_call(asked(cached=True), None)
    (tmp_path / "spending.jsonl").write_text('{"format": 1, "id": "cut sh')
    for _ in range(2):
        assert reopen().cost["planner"].usd == 0.002
        with reopen().settled(tmp_path / "unit"):
            pass
    shutil.rmtree(tmp_path / "unit")
    spending = reopen()
    spending.check()
    (tmp_path / "unit").mkdir()
    UnitFolder(tmp_path / "unit").append_call(asked(0), None)
    with pytest.raises(CostLimitError, match="counted no tokens"):
        spending.check()


def test_stored_spending_opens(tmp_path):
    cost = Spending(SAMPLES / "spending-1", [], PLANNER, None).cost
    assert (cost["planner"].calls, cost["planner"].usd, cost["writer"].usd) == (3, 0.007, None)


def test_cached_tokens_have_their_own_price_if_one_is_given():
    details = ReplyDetails(cached_tokens=800)
    assert priced({"planner": paid_call(1000, 0, details)}, PLANNER)["planner"].usd == 0.002
    cheaper = {"planner": Price(prompt=2, completion=10, cached=0.5)}
    assert priced({"planner": paid_call(1000, 0, details)}, cheaper)["planner"].usd == 0.0008
