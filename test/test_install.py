"""The package, installed into fresh environments outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import httpx2
import pytest

ROOT = Path(__file__).parents[1]

pytestmark = [pytest.mark.install, pytest.mark.soak, pytest.mark.timeout(900)]

# Left in place, these would lend the new environment this one's libraries and packages.
INHERITED = {
    "_ROS_WHEELS_BOOTSTRAP_COMPLETE",
    "AMENT_PREFIX_PATH",
    "CMAKE_PREFIX_PATH",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "VIRTUAL_ENV",
}


def environment():
    env = {name: value for name, value in os.environ.items() if name not in INHERITED}
    return env | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def oldest_python():
    """The other tests run on 3.12 where there is one, so these take 3.11 where there is one."""
    found = shutil.which("python3.11")
    works = found and subprocess.run([found, "-c", "import ensurepip"]).returncode == 0
    return found if works else sys.executable


def install(requirement, folder):
    run(oldest_python(), "-m", "venv", "venv", cwd=folder)
    run(folder / "venv/bin/pip", "install", "--no-compile", requirement, cwd=folder)
    return folder / "venv"


def assert_runs_the_demo(venv, folder):
    run(venv / "bin/sbench", "run", "--out", folder / "out", cwd=folder)
    lines = (folder / "out/results.jsonl").read_text(encoding="utf-8").splitlines()
    assert {json.loads(line)["status"] for line in lines} == {"scored"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree as a new repository: uncommitted work included, build outputs not."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout, to tell sources from build outputs")
    folder = tmp_path_factory.mktemp("source")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *identity, "commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built by way of an sdist, which tests MANIFEST.in too."""
    folder = tmp_path_factory.mktemp("dist")
    builder = install("build", tmp_path_factory.mktemp("builder"))
    run(builder / "bin/python", "-m", "build", "--outdir", folder, source, cwd=folder)
    [path] = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("from-wheel"))


def test_the_wheel_holds_every_file_of_the_package(source, wheel):
    expected = set(run("git", "ls-files", "sbench_ros", cwd=source).splitlines())
    with zipfile.ZipFile(wheel) as archive:
        assert expected - set(archive.namelist()) == set()


def test_the_sdist_and_the_wheel_carry_the_licence(wheel):
    [sdist] = wheel.parent.glob("*.tar.gz")
    with tarfile.open(sdist) as sources, zipfile.ZipFile(wheel) as built:
        assert any(name.endswith("/LICENSE") for name in sources.getnames())
        assert any(name.endswith(".dist-info/licenses/LICENSE") for name in built.namelist())


def test_ament_finds_the_package_and_its_files(source, venv):
    assert (venv / "share/ament_index/resource_index/packages/sbench_ros").is_file()
    for name in run("git", "ls-files", "launch", "config", "examples", cwd=source).splitlines():
        assert (venv / "share/sbench_ros" / name).is_file()
    for node in ("world", "reasoner", "harness", "runner"):
        assert os.access(venv / "lib/sbench_ros" / node, os.X_OK)


def test_the_generated_types_load(venv, tmp_path):
    program = """
from nav2_msgs.action import NavigateToPose
from rclpy.serialization import serialize_message
from sbench_ros.action import ExecuteRskill
from sbench_ros.msg import Observation
from sbench_ros.nodes.harness.message_schemas import describe
from sbench_ros.srv import Advance
from tf2_msgs.msg import TFMessage
for kind in Observation, Advance.Request, ExecuteRskill.Goal, TFMessage, NavigateToPose.Goal:
    assert serialize_message(kind()) and describe("/topic", kind).definition
"""
    run(venv / "bin/python", "-c", program, cwd=tmp_path)


def test_every_entry_point_loads(venv, tmp_path):
    program = """
import sys
from importlib.metadata import entry_points
print(*(entry.name for entry in entry_points(group=sys.argv[1]) if entry.load()))
"""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for group, entries in project["entry-points"].items():
        found = run(venv / "bin/python", "-c", program, group, cwd=tmp_path)
        assert set(found.split()) == set(entries)


def test_the_demo_runs_from_a_wheel(venv, tmp_path):
    assert_runs_the_demo(venv, tmp_path)


def test_the_python_interfaces_the_export_and_the_game_work_from_a_wheel(wheel, venv, tmp_path):
    run(venv / "bin/pip", "install", "--no-compile", f"{wheel}[export]", "matplotlib", cwd=tmp_path)
    python, examples = venv / "bin/python", venv / "share/sbench_ros/examples"
    episode = examples / "tidy-a.yaml"
    run(python, examples / "compare_arms.py", episode, cwd=tmp_path)
    assert (tmp_path / "success.png").stat().st_size
    [folder] = tmp_path.glob("runs/*")
    run(venv / "bin/sbench", "export", folder, "--out", "data", cwd=tmp_path)
    assert len(list(tmp_path.glob("data/**/*.parquet"))) == 4

    manual = (ROOT / "docs/gymnasium.md").read_text(encoding="utf-8")
    program = manual.split("```python\n")[1].split("```")[0]
    program += "print(*sbench_ros.load('runs/gym').rows.agent)"
    assert run(python, "-c", program, cwd=tmp_path).endswith("\ngym\n")

    command = [venv / "bin/sbench", "play", "--limit", "2"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE) as game:
        try:
            url = next(line.split()[1] for line in game.stdout if line.startswith(b"Open"))
            page = httpx2.get(f"{url.decode()}context?episode=1&step=1", trust_env=False).text
        finally:
            game.terminate()
    assert "data:image/jpeg" in page


@pytest.mark.soak
def test_the_demo_runs_from_a_git_url(source, tmp_path):
    assert_runs_the_demo(install(f"git+{source.as_uri()}", tmp_path), tmp_path)
