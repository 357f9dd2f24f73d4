"""`sbench_ros.run`, as scripts, notebooks and threads call it."""

import asyncio
import importlib
import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import rclpy
from PIL import Image

import sbench_ros
from sbench_ros import IncompleteRunError, InputError, RunError
from sbench_ros.api.arm_classes import arm_settings, require_same_class
from sbench_ros.memory import RecordArm
from sbench_ros.memory.arms.history import History
from sbench_ros.nodes.common.rclpy_context import standalone_node
from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.run import missing_rows
from support.chat_server import HANG, ChatServer
from support.episodes import EXAMPLES
from support.runs import descendants, graph_of, is_alive, rows_of, wait_for

TEAPOT = EXAMPLES / "teapot/teapot-a.yaml"
ARM = """
import sys
import sbench_ros
from sbench_ros import load, run
from sbench_ros.memory import ArmOptions, RecordArm

LIMITS = {"lines": 100}


class Last(RecordArm):
    class Options(ArmOptions):
        k: int = 50

    scale = 1

    def write(self, experience):
        if not self.kit.options["k"]:
            raise ValueError("k is 0")
        super().write(experience)

    def recall(self, cue):
        return self.record.lines[-self.kit.options["k"] * self.scale :][: LIMITS["lines"]]
"""


def python(script, *arguments, **options):
    command = [sys.executable, script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """An arm's module, in a folder that only `sys.path` names."""
    (folder := tmp_path / "code").mkdir()
    (folder / "last_arm.py").write_text(ARM)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.chdir(tmp_path)
    yield importlib.import_module("last_arm")
    del sys.modules["last_arm"]


def test_the_example_defines_an_arm_compares_it_with_history_and_plots_the_result(tmp_path):
    script = EXAMPLES / "compare_arms.py"
    assert len(script.read_text().splitlines()) < 30
    done = python(script, TEAPOT, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (out,) = (tmp_path / "runs").iterdir()
    assert [(r["arm"], r["success"]) for r in rows_of(out)] == [("Recent", True), ("history", True)]
    colours = {c for _, c in Image.open(tmp_path / "success.png").convert("RGB").getcolors(9999)}
    assert {(31, 119, 180), (255, 127, 14)} <= colours


@pytest.mark.soak
def test_the_example_tells_its_arm_from_history_on_its_own_suite(tmp_path):
    assert python(EXAMPLES / "compare_arms.py", cwd=tmp_path).returncode == 0
    success = sbench_ros.load((tmp_path / "runs").iterdir()).rows.groupby("arm").success.mean()
    assert success["Recent"] < success["history"]


def process_state():
    handlers = [signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
    return dict(os.environ), handlers, Path.cwd(), list(sys.path), descendants(os.getpid())


def test_a_run_with_error_rows_raises_and_goes_on_and_leaves_its_caller_as_it_was(module, capsys):
    """In an event loop beside the caller's own ROS node, and then again from a thread."""
    good = {"use": module.Last, "name": "last", "options": {"k": np.int64(20)}}
    bad = {"use": module.Last, "name": "none", "options": {"k": 0}}

    async def cell():
        sbench_ros.run(TEAPOT, arms=[good, bad], out="out", wrist_camera=False)

    with standalone_node("mine", 231) as node:
        before = process_state()
        with pytest.raises(
            IncompleteRunError, match=r"(?s)1 rows ended in error.*k is 0"
        ) as raised:
            asyncio.run(cell())
        assert process_state() == before
        assert rclpy.ok(context=node.context)
    error = pickle.loads(pickle.dumps(raised.value))
    rows = error.results.rows
    assert (error.stopped, list(rows.status)) == ("", ["scored", "error"])
    assert (rows.success.mean(), rows.success.count()) == (1, 1)
    assert "Arms: last, none." in capsys.readouterr().out

    # The command has the same identity, and so would go on in this folder.
    Path("code/settings.yaml").write_text(
        "wrist_camera: false\narms: [{use: 'last_arm:Last', name: last, options: {k: 20}}]"
    )
    assert not missing_rows(
        make_plan(Path("code/settings.yaml"), Path("out"), episodes=[str(TEAPOT)])
    )

    with ThreadPoolExecutor() as pool:
        again = {"arms": good, "out": "out", "wrist_camera": False, "quiet": True}
        results = pool.submit(sbench_ros.run, TEAPOT, **again).result()
    assert (list(results.rows.arm), results.folder) == (["last"], Path("out").resolve())
    assert capsys.readouterr().out == ""


def test_a_script_without_a_guard_is_refused_before_it_runs_twice(tmp_path):
    calls = "print('once')\nif len(sys.argv):\n    run(arms=[Last])\n"
    (tmp_path / "script.py").write_text(ARM + calls)
    done = python("script.py", cwd=tmp_path)
    assert done.stdout == "once\n"
    line = len((ARM + calls).splitlines())
    assert f"script.py:{line}: " in done.stderr
    assert 'Put it under `if __name__ == "__main__":`' in done.stderr


def test_a_module_that_starts_a_run_when_imported_is_refused_although_it_retries(
    tmp_path, monkeypatch
):
    retrying = (
        "while True:\n    try:\n        run(arms='loop:Last')\n    except Exception:\n        pass"
    )
    (tmp_path / "loop.py").write_text(ARM + retrying)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"importing it calls sbench_ros\.run; put that call"):
        sbench_ros.run(TEAPOT, arms="loop:Last")
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("01-compare.py", "Arms: Last."),
        pytest.param("wave.py", "Rename your file", marks=pytest.mark.soak),
        ("a.b.py", "Rename it"),
    ],
)
def test_a_script_may_have_any_name_that_no_other_module_has(tmp_path, name, said):
    # `scale` is a global that only the caller has, and no concern of the class's attribute.
    calls = f"if __name__ == '__main__':\n for scale in [3]: run({str(TEAPOT)!r}, arms=Last, dry_run=True)"
    (tmp_path / name).write_text(ARM + calls)
    done = python(tmp_path / name, cwd=tmp_path.parent)
    assert said in done.stdout + done.stderr


def test_a_class_that_has_no_file_of_its_own_is_refused_with_what_to_do(module, monkeypatch):
    class Local(RecordArm):
        pass

    with pytest.raises(InputError, match=r"inside a function.*top level of a module"):
        sbench_ros.run(arms=[Local])
    with pytest.raises(InputError, match="expected a name or a subclass"):
        sbench_ros.run(arms=[object()])
    monkeypatch.setitem(sys.modules, "__main__", notebook := type(sys)("__main__"))
    exec(ARM, vars(notebook))
    with pytest.raises(InputError, match=r"in a notebook.*%%writefile my_arm\.py"):
        sbench_ros.run(arms=[notebook.Last])


def test_one_of_our_classes_stands_for_its_name():
    assert arm_settings([History, {"use": History, "name": "h"}]) == (
        ["history", {"use": "history", "name": "h"}],
        [],
    )


@pytest.mark.soak
def test_a_module_that_was_edited_after_its_import_is_refused(module):
    Path(module.__file__).write_text(ARM.replace("[-self", "[+self"))
    with pytest.raises(
        InputError, match=r"Last differs from .*last_arm\.py gives, in Last\.recall"
    ):
        sbench_ros.run(TEAPOT, arms=module.Last)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [("[-self", "[+self", "Last.recall"), ("scale = 1", "scale = 2", "Last.scale"), (": 100", ": 5", "LIMITS"), ("= 50", "= 5", "Last.Options")],
)  # fmt: skip
def test_a_value_that_only_the_caller_has_is_refused(module, old, new, name):
    _, (found,) = arm_settings(module.Last)
    require_same_class(found, [found.folder])
    exec(ARM.replace(old, new), vars(module))
    with pytest.raises(InputError, match=f"gives, in {name}. "):
        require_same_class(found, [found.folder])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        pytest.param({"repeets": 2}, "'repeets'; the nearest is 'repeats'", marks=pytest.mark.soak),
        ({"suite": []}, "suite: it is empty"),
        ({"seed": object()}, "seed: settings are stored"),
        ({"policy": "ws://127.0.0.1:1"}, "policy_url"),
    ],
)
def test_a_wrong_argument_raises_and_writes_nothing(tmp_path, arguments, cause):
    with pytest.raises(InputError, match=cause):
        sbench_ros.run(**arguments, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.soak
def test_a_runner_that_dies_raises(tmp_path, monkeypatch):
    (tmp_path / "dying.py").write_text("import os\nprint('last words')\nos._exit(7)")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RunError, match=r"(?s)status 7.*last words"):
        sbench_ros.run(TEAPOT, arms="dying:Arm", quiet=True)


HANGING = """
import json, os, sys, threading
import sbench_ros

def work():
    try:
        sbench_ros.run(sys.argv[1], arms="blind", model="test-model", base_url=sys.argv[2], out="out")
    except KeyboardInterrupt:
        print("interrupted", flush=True)

threading.Thread(target=work).start() if sys.argv[3] == "thread" else work()
sys.stdin.read()
"""


@pytest.mark.parametrize(
    ("caller", "send", "number"),
    [
        ("main", os.killpg, signal.SIGINT),
        pytest.param("main", os.kill, signal.SIGINT, marks=pytest.mark.soak),
        pytest.param("thread", os.killpg, signal.SIGINT, marks=pytest.mark.soak),
        pytest.param("main", os.kill, signal.SIGKILL, marks=pytest.mark.soak),
    ],
)
def test_ctrl_c_or_a_kill_leaves_no_process_behind(tmp_path, caller, send, number):
    (tmp_path / "script.py").write_text(HANGING)
    with (
        ChatServer(lambda body: HANG) as server,
        subprocess.Popen(
            [sys.executable, "script.py", TEAPOT, server.url, caller],
            cwd=tmp_path,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as script,
    ):
        wait_for(lambda: server.bodies or script.poll() is not None)
        started = descendants(script.pid)
        assert sorted(graph_of(script).values()) == ["harness", "reasoner", "world"]
        send(script.pid, number)
        if number == signal.SIGINT:  # They have gone by the time that the caller hears of it.
            assert "interrupted\n" in script.stdout
            assert not any(map(is_alive, started))
        wait_for(lambda: not any(map(is_alive, started)))
    assert not list((tmp_path / "out").glob(".partial*"))
    assert json.loads((tmp_path / "out/closing.json").read_text())["missing"] == 1


def test_what_a_script_names_at_its_top_brings_no_truth_and_nothing_heavy(tmp_path):
    (tmp_path / "names.py").write_text(
        "import sys, sbench_ros\n"
        "assert [m for m in sys.modules if m.startswith('sbench_ros')] == ['sbench_ros']\n"
        "from sbench_ros import IncompleteRunError, InputError, RunError, load, run\n"
        "print(*sys.modules)"
    )
    loaded = python(tmp_path / "names.py").stdout.split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("sbench_ros.")}
    assert ours == {"api", "core", "memory"}
    assert not {"pandas", "rclpy", "mujoco", "scipy", "sbench_ros.core.catalogue"} & {*loaded}
