"""`sbench run --agent openral`, as a user runs it."""

import os
import re
import socket
import subprocess
import sys
from importlib import metadata

import pytest

from sbench_ros.agent.baselines.openral import package
from support.chat_server import DROP, ChatServer, call
from support.episodes import query, small, write
from support.offline import offline_environment
from support.openral import decompose, needs_openral, offered, skill
from support.runs import rows_of, sbench, served_by


def tidy(body):
    """Takes the tomato to where MEMORY says, and judges by what the last view lists."""
    text, tools = body["messages"][1]["content"], offered(body)
    if tools == ["ReportProgress"]:
        now = text.rpartition("Room:")[2]
        goal = "in the gripper" if "take the tomato" in text else "tomato, on the desk"
        return call("ReportProgress", progress=float(goal in now))
    if "egg" in text:
        return DROP
    assert "Put the food on the desk." in text.partition("## MISSION")[0]
    if "t1: The user said" in text:
        return decompose("take the tomato", "put down the tomato")
    if "gripper: empty" in text:
        return skill(body, "pick", target=re.search(r"(\w+) \[\w+ tomato", text)[1])
    if desk := re.search(r"(\w+) \[\w+ desk", text):
        return skill(body, "place", target=desk[1])
    return skill(body, "navigate", target="study")


@needs_openral
def test_the_real_core_finishes_a_query_on_the_graph_and_tells_nobody(tmp_path):
    unlucky = query(id="egg", add={"egg": {"at": "countertop"}}, present="egg")
    unlucky["expect"] = {"placed": {"egg": "desk"}}
    suite = write(tmp_path / "suite", small(queries=[query(), unlucky]))
    with ChatServer(tidy) as server, socket.create_server(("127.0.0.1", 0)) as collector:
        environment = offline_environment(tmp_path / "attempts") | {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.getsockname()[1]}",
            "OTEL_TRACES_EXPORTER": "otlp",
            "OTEL_PYTHON_TRACER_PROVIDER": "not-installed",
            "OTEL_PROPAGATORS": "not-installed",
        }
        sbench(
            *("run", suite, *served_by(server, tmp_path, images=False), "--agent", "openral"),
            *("--arms", "full-oracle", "--out", tmp_path / "out"),
            env=os.environ | environment,
            expect=1,
        )
        collector.setblocking(False)
        with pytest.raises(BlockingIOError):
            collector.accept()
    assert (tmp_path / "attempts").read_text() == ""
    rows = {row["query"]: row for row in rows_of(tmp_path / "out")}
    assert (rows["tomato"]["status"], rows["tomato"]["success"]) == ("scored", True)
    assert rows["tomato"]["verdicts"]["false_rejects"] == 0
    assert rows["egg"]["status"] == "error"


@needs_openral
def test_no_span_or_log_reaches_a_provider_that_something_else_set_up():
    program = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export
provider = TracerProvider()
provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter()))
trace.set_tracer_provider(provider)

from sbench_ros.agent.baselines.openral.package import load
load()
from types import SimpleNamespace
from openral_core import WaitTool
from openral_reasoner import ContextRenderer, ReasonerCore, ToolPalette
core = ReasonerCore(client=SimpleNamespace(select_tool=lambda **_: WaitTool()))
result = core.tick(world_state=None, renderer=ContextRenderer(), palette=ToolPalette(), force=True)
print(result.tool_call.tool)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("wait\n", "")


def test_without_openral_a_run_says_how_to_install_it_and_starts_nothing(tmp_path):
    # What is found first is what counts as installed.
    (tmp_path / "openral_reasoner-0.1.dist-info").mkdir()
    (tmp_path / "openral_reasoner-0.1.dist-info/METADATA").write_text("Version: 0.1\n")
    done = sbench(
        *("run", "--agent", "openral", "--model", "any", "--dry-run", "--out", tmp_path / "out"),
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        expect=2,
    )
    assert "pip install '.[openral]'" in done.stderr
    assert not (tmp_path / "out").exists()


def test_each_obstacle_is_named(monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    with monkeypatch.context() as patch:
        patch.setattr(metadata, "version", absent)
        patch.setattr(sys, "version_info", (3, 12, 1))
        missing = package.why_absent()
        patch.setattr(sys, "version_info", (3, 11, 7))
        old = package.why_absent()
    assert missing.startswith("OpenRAL is not installed. Install it with `make openral`")
    assert old.startswith("OpenRAL needs Python 3.12, and this is 3.11.")
