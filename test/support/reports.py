"""Made-up runs without bags, and what `sbench report` makes of a run."""

import csv
import json
from pathlib import Path

from typer.testing import CliRunner

from sbench_ros.cli._app import app
from sbench_ros.report.comparison import ReportedRun
from sbench_ros.scoring.diagnosis import Diagnosis
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.stored_run import open_run

SAMPLE = Path(__file__).parents[1] / "samples/format-1/run"


def row(episode, success, **changes):
    """A success of None is an error."""
    fields = {"twin": None, "house": "h", "query": "q", "family": "routine", "subfamily": None}
    fields |= {"mode": "direct", "variant": None, "start": "cleared", "arm": "notes", "repeat": 0}
    fields |= {"perception": "detector", "chance": 0.25, "privileged": False, "budget": 1}
    fields |= {"status": "error" if success is None else "scored", "diagnosis": Diagnosis()}
    fields |= {"object_match": success, "procedure_match": success, "scoring": SCORING}
    return Row(episode=episode, success=success, **fields | changes)


def arm(name, *houses, **changes):
    """Each house is a text with a letter for each query: + succeeds, - fails and e is an error."""
    return [
        row(f"e{h}", {"+": True, "-": False}.get(sign), house=f"h{h}", query=f"q{q}", arm=name, **changes)
        for h, signs in enumerate(houses)
        for q, sign in enumerate(signs)
    ]  # fmt: skip


def store(folder, rows, model="m", manifest=None, **settings):
    data = json.loads((SAMPLE / "run.json").read_text()) | (manifest or {})
    data["settings"] |= {"agent": "openai"} | settings
    for role in ("model", "writer"):
        data["settings"][role]["name"] = model
    folder.mkdir(parents=True)
    (folder / "run.json").write_text(json.dumps(data))
    (folder / "results.jsonl").write_text(
        "".join(r.model_dump_json() + "\n" for r in rows), "utf-8"
    )
    return folder


def opened(folder, **more):
    return ReportedRun(open_run(folder), **more)


def report(*arguments, expect=0):
    done = CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.output


def table(out, name):
    with (out / "report/csv" / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def columns(out, name, *wanted):
    return [tuple(line[column] for column in wanted) for line in table(out, name)]


def listed(page):
    """The ids in a browser's list of queries."""
    return page.locator("#list tbody td:first-child").all_inner_texts()
