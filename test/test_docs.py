"""The manual: the commands of the README and the tutorial work, and the site is whole."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from sbench_ros.config.settings import Settings
from sbench_ros.core import topics
from sbench_ros.core.catalogue import COLORS, OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.scoring.row import Row
from support.chat_server import ChatServer
from support.rules_server import by_rules
from support.runs import rows_of

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
MODEL_URL = "http://127.0.0.1:8000/v1"
BLOCK = re.compile(
    r"(?:`(?P<file>[^`\n]+)`:\n\n)?^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.S | re.M
)


def follow(page, folder, url=MODEL_URL):
    """Do as a reader would: run the commands, save the files, and compare the output shown."""
    (folder / "examples").symlink_to(ROOT / "examples")
    printed = ""
    for block in BLOCK.finditer((ROOT / page).read_text()):
        if block["language"] == "sh":
            lines = block["body"].replace(MODEL_URL, url).replace("\\\n", " ").splitlines()
            printed = "".join(run(shlex.split(line, comments=True), folder) for line in lines)
        elif block["language"] == "text":
            for line in block["body"].splitlines():
                assert " ".join(line.split()) in " ".join(printed.split()), printed
        else:
            assert block["file"], f"{page} does not say where to save:\n{block['body']}"
            (folder / block["file"]).parent.mkdir(exist_ok=True)
            (folder / block["file"]).write_text(block["body"])


def run(words, folder):
    match words:
        case ["source", ".venv/bin/activate"]:
            return ""  # PATH is set below.
        case ["make", *targets]:
            words = ["make", "--dry-run", "--directory", ROOT, *targets]
        case ["ros2", *_]:
            pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 install")
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{words}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def test_the_commands_of_the_readme_work(tmp_path):
    assert "\nmake test" in (ROOT / "README.md").read_text()
    follow("README.md", tmp_path)


def test_the_tutorial_works_as_it_is_written(tmp_path):
    with ChatServer(by_rules, models=["NAME"]) as server:
        follow("docs/tutorial.md", tmp_path, server.url)
    assert server.bodies
    rows = rows_of(tmp_path / "runs/model")
    assert [row["success"] for row in rows if row["arm"] == "notes"] == [True, True]
    assert list(tmp_path.glob("runs/demo/report/queries/*.html"))


def test_the_arm_of_the_manual_works_as_it_is_written(tmp_path):
    follow("docs/your-arm.md", tmp_path)
    rows = rows_of(tmp_path / "runs/overlap")
    assert {row["arm"] for row in rows} == {"top2", "top20", "history", "notes"}
    assert all(row["success"] for row in rows if row["arm"] != "top2")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([BIN / "mkdocs", "build", "--quiet", "--site-dir", folder], cwd=ROOT, check=True)
    return folder


def test_the_site_loads_nothing_from_the_network(site):
    remote = re.compile(r"""(?:src=|<link[^>]*href=|url\(|@import\s*)["']?(?:https?:)?//""")
    files = [*site.rglob("*.html"), *site.rglob("*.css")]
    assert [file.name for file in files if remote.search(file.read_text())] == []


def test_the_reference_names_every_kind_topic_setting_and_field(site):
    page = (site / "reference.html").read_text()
    names = [*OBJECT_KINDS, *RECEPTACLE_KINDS, *COLORS, *Row.model_fields.keys() - {"format"}]
    names += [value for name, value in vars(topics).items() if name.isupper()]
    wanted = [
        f"<code>{name}</code>" for name in [*names, "--dry-run", "vllm_wait_s", "may_abstain"]
    ]
    wanted += [f">{name}<" for name in Settings.model_fields]
    assert [entry for entry in wanted if entry not in page] == []
