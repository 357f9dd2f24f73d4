"""Arms, agents and reward models from other packages, really installed."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

from sbench_ros.config.loading import load_settings
from sbench_ros.core import plugins
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError, ModelRequest
from sbench_ros.runner.estimate import estimate
from sbench_ros.runner.plan import Plan
from support.episodes import EXAMPLES, write
from support.finding import lost_apple
from support.runs import rows_of, sbench

FAULTY = """
from sbench_ros.memory import Arm, Tool

class Sound(Arm):
    def write(self, experience): pass
    def read(self): return []
    def save(self): return {}
    def load(self, files): pass

class Raises(Sound):
    def write(self, experience): raise KeyError("lost")

class Unloadable(Sound):
    def load(self, files): raise SystemExit(3)

class Unsavable(Sound):
    def save(self): return {"notes.txt": "text"}

class Wordy(Sound):
    def read(self): return "one string"

class Diary(Sound):
    def write(self, experience): self.kit.writer("Summarise.", ["The user said: no JSON", str(experience.stamp)], Summarise)

class Summarise(Tool):
    summary: str

class Half(Arm):
    def read(self): return []

class Agent:
    takes_images, identity = False, None
    def __init__(self, endpoints, seed): pass
    def check(self): pass
    def model(self, repeat): return self
    def complete(self, request): return {"content": "Done"}

class Eyeless(Agent):
    takes_images = None

class Unbuildable(Agent):
    def __init__(self): pass

class Reward:
    def progress(self, task, views): return 1 / len(views)

def function(kit): pass
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The example package by pip, and beside it a package of faulty arms."""
    folder = tmp_path_factory.mktemp("installed")
    source, site = shutil.copytree(EXAMPLES / "extension", folder / "source"), folder / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run(
        [*pip, "--no-build-isolation", "--no-index", "--target", site, source], check=True
    )
    (site / "faulty.py").write_text(FAULTY)
    (info := site / "faulty-2.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: faulty\nVersion: 2.0\n")
    arms = "".join(f"{n.lower()} = faulty:{n}\n" for n in ("Raises", "Unloadable", "Unsavable"))
    (info / "entry_points.txt").write_text(f"[sbench_ros.arms]\n{arms}")

    def run(expect):
        flags = ["--agent", "fetcher", "--arms", "raises,unloadable,unsavable,blind,last-seen"]
        environment = os.environ | {"PYTHONPATH": str(site)}
        suite = write(folder / "suite", *lost_apple())
        return sbench("run", suite, *flags, "--out", folder / "out", env=environment, expect=expect)

    run(expect=1)
    return folder, run


def column(folder, arm, field):
    return [row[field] for row in rows_of(folder / "out") if row["arm"] == arm]


def test_the_example_agent_finds_things_only_with_the_example_arm(installed):
    assert column(installed[0], "last-seen", "success") == [True, True]
    assert column(installed[0], "blind", "success") == [False, False]


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        ("raises", "in write, raised KeyError: 'lost' (faulty.py:11)"),
        ("unloadable", "in load, raised SystemExit: 3"),
        ("unsavable", "in save, must return a mapping from file names to bytes"),
    ],
)
def test_an_arm_that_fails_in_a_run_gets_error_rows_that_name_it(installed, arm, cause):
    errors = column(installed[0], arm, "error")
    assert [f"the arm '{arm}' of faulty" in e and cause in e for e in errors] == [True, True]


def test_versions_show_other_packages_and_changed_code_is_not_pooled(installed):
    folder, run = installed
    versions = json.loads((folder / "out/run.json").read_text())["versions"]
    assert versions["arms/last-seen"].startswith("sbench-example 0.1.0 sha256:")
    assert {"agents/fetcher", "arms/raises"} <= versions.keys()
    assert "arms/blind" not in versions
    with (folder / "site/sbench_example/last_seen.py").open("a") as file:
        file.write("LIMIT = 3\n")
    assert f"arms/last-seen was {versions['arms/last-seen']}, and is now" in run(expect=2).stderr


@pytest.fixture
def register(tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(FAULTY)
    (tmp_path / "broken.py").write_text("import a_library_that_is_missing")
    monkeypatch.syspath_prepend(tmp_path)
    real = plugins.entry_points

    def forget():
        plugins._entries.cache_clear()
        plugins.load_plugin.cache_clear()

    def register(kind, name, value):
        entry = EntryPoint(name, value, f"sbench_ros.{kind}")
        found = lambda group: [*real(group=group), *[entry] * (group == entry.group)]  # noqa: E731
        monkeypatch.setattr(plugins, "entry_points", found)
        forget()

    yield register
    forget()
    sys.modules.pop("faulty", None)


@pytest.mark.parametrize(
    ("group", "name", "value", "cause"),
    [
        ("arms", "mine", "broken:Arm", "cannot be imported: ModuleNotFoundError"),
        ("arms", "mine", "faulty:Absent", "cannot be imported: AttributeError"),
        ("arms", "mine", "faulty:function", "must be a class, and is a function"),
        ("arms", "mine", "faulty:Agent", "must be a subclass of sbench_ros.memory.Arm"),
        ("arms", "mine", "faulty:Half", "lacks these methods: load, save, write"),
        ("arms", "../up", "faulty:Sound", "cannot be an id"),
        ("arms", "notes", "faulty:Sound", "is claimed by .*faulty:Sound.* and sbench_ros"),
        ("arms", "Full_Oracle", "faulty:Sound", "is claimed by"),
        ("agents", "mine", "faulty:Sound", "lacks these methods: check, model"),
        ("agents", "mine", "faulty:Eyeless", "needs an attribute takes_images"),
        ("agents", "mine", "faulty:Unbuildable", "in __init__, raised TypeError"),
        ("rewards", "mine", "faulty:Sound", "lacks these methods: progress"),
        ("rewards", "vlm", "faulty:Reward", "has the name of the judge's estimate"),
    ],
)
def test_a_wrong_plugin_is_refused_before_anything_starts(register, group, name, value, cause):
    register(group, name, value)
    flags = {
        "arms": {"arms": name},
        "agents": {"agent": name},
        "rewards": {"progress": {"reward": name}},
    }
    with pytest.raises(InputError, match=cause):
        Plan(load_settings(None, flags[group] | {"episodes": str(EXAMPLES / "tidy-a.yaml")}), None)


def test_a_broken_plugin_that_is_not_used_does_no_harm(register):
    register("arms", "mine", "broken:Arm")
    assert Plan(load_settings(None, {"episodes": str(EXAMPLES / "tidy-a.yaml")}), None).jobs


def test_wrong_results_and_faults_name_the_plugin(register):
    register("arms", "mine", "faulty:Wordy")
    with pytest.raises(ModelError, match=r"arm 'mine'.*must return a list of strings"):
        plugins.load_plugin("arms", "mine")(None).read()
    register("agents", "mine", "faulty:Agent")
    model = plugins.load_plugin("agents", "mine")({}, 0).model(0)
    with pytest.raises(ModelError, match=r"agent 'mine'.*must return a ModelReply"):
        model.complete(ModelRequest("planner", "", (), ()))
    register("rewards", "mine", "faulty:Reward")
    reward = plugins.load_plugin("rewards", "mine")()
    assert reward.progress("task", [1, 2]) == 0.5
    with pytest.raises(ModelError, match=r"reward model 'mine'.*ZeroDivisionError"):
        reward.progress("task", [])


def test_a_dry_run_counts_the_calls_of_an_arm_with_its_own_tool(register, tmp_path):
    register("arms", "mine", "faulty:Diary")
    suite = write(tmp_path / "suite", lost_apple()[0])
    flags = {"episodes": str(suite), "arms": "mine", "agent": "openai", "model": {"name": "m"}}
    writer = estimate(Plan(load_settings(None, flags), tmp_path / "out")).likely["writer"]
    assert writer.calls >= 2
    assert writer.usd is None


def test_the_public_names_import_nothing_heavy():
    program = "import sys, sbench_ros.agent, sbench_ros.memory; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"rclpy", "mujoco", "numpy", "openai", "jinja2"} & set(modules)
