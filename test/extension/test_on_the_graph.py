"""One real run with another package's agent and reward model, and the sectioned arm's tools."""

import json
import os

import pytest

from support.episodes import query, small, write
from support.runs import calls_of, rows_of, sbench

PACKAGE = """
import json
from sbench_ros.agent import ModelReply

STEPS = [
    ("RecallObject", {"query": "pen"}),
    ("ResolvePlace", {"reference": "desk"}),
    ("MemoryWrite", {"op": "add", "section": "lessons", "content": "Tomatoes bruise."}),
    ("MemorySearch", {"query": "bruise"}),
    ("ExecuteRskill", {"skill": "pick", "target": "tomato", "finishes_task": True}),
    ("Done", {}),
]

class Script:
    takes_images, identity = False, None
    def __init__(self, endpoints, seed):
        self.planner, self.steps = endpoints["planner"], iter(STEPS)
    def check(self): pass
    def model(self, repeat): return self
    def complete(self, request):
        is_writer = request.role == "writer"
        name, arguments = ("MemoryWrite", {"operations": []}) if is_writer else next(self.steps)
        function = {"name": name, "arguments": json.dumps(arguments)}
        return ModelReply({"tool_calls": [{"function": function}]})

class Gripping:
    def progress(self, task, views):
        return views[-1].holding and not views[0].holding and bool(views[-1].frames[0].jpeg)
"""
ENTRY_POINTS = """
[sbench_ros.agents]
script = mine:Script
[sbench_ros.rewards]
gripping = mine:Gripping
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (info := folder / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    (folder / "mine.py").write_text(PACKAGE)
    (config := folder / "settings.yaml").write_text("progress: {reward: gripping}")
    hold = query(say="Pick this up.", start_in="kitchen", expect={"held": "tomato"})
    sbench(
        *("run", write(folder / "suite", small(queries=[hold])), "--config", config),
        *("--agent", "script", "--planner", "ledger", "--arms", "sectioned"),
        *("--out", folder / "out"),
        env=os.environ | {"PYTHONPATH": str(folder)},
    )
    return folder / "out"


def test_each_memory_tool_answers_from_what_the_context_showed(out):
    [row] = rows_of(out)
    unit = (out / row["bag"]).parent
    calls = [json.dumps(c) for c in calls_of(unit) if c["role"] == "planner"]
    _, pen, desk, written, found, _ = (c.partition("Result of your last call: ")[2] for c in calls)
    assert "on the side table" in pen
    assert "The way: kitchen > hall > study." in desk
    assert written.startswith("Written.")
    assert "Tomatoes bruise." in found
    assert "Tomatoes bruise." in sbench("memory", "show", unit).stdout
    assert "bruise" not in next(out.glob("episodes/**/context/memory/MEMORY.md")).read_text()


def test_the_reward_model_takes_the_judges_place(out):
    [row] = rows_of(out)
    assert (row["success"], row["privileged"]) == (True, False)
    assert "judge" not in row["usage"]
    assert row["verdicts"]["true_accepts"] == 2  # Its verdict, and Done.
