"""`sbench doctor` names the step that failed."""

import os
import shutil
import socket

import pytest

from support.episodes import EXAMPLES
from support.molmo import needs_molmo, stand_in_robot
from support.offline import offline_environment
from support.runs import sbench

VERSION = """
from importlib import metadata
real = metadata.version
def version(package):
    if package != {package!r}:
        return real(package)
    if not {version!r}:
        raise metadata.PackageNotFoundError(package)
    return {version!r}
metadata.version = version
"""
# Only the step that downloads gets this far, and its server is a closed port on loopback.
DEAD_SERVER = """
if "sbench_ros.runner.probes" in sys.orig_argv and "molmospaces" in sys.orig_argv:
    from molmo_spaces import molmo_spaces_constants as constants
    from molmospaces_resources import R2RemoteStorage
    constants._select_storage = lambda: R2RemoteStorage("http://127.0.0.1:{port}")
"""


@pytest.fixture
def environment(tmp_path):
    """Offline, with empty caches. Each process starts by running some more code."""
    log = tmp_path / "attempts"

    def environment(code=""):
        variables = offline_environment(log)
        guard = variables["PYTHONPATH"].split(os.pathsep)[0] + "/sitecustomize.py"
        start = f"import runpy, sys\nrunpy.run_path({guard!r})\n{code}"
        (tmp_path / "sitecustomize.py").write_text(start)
        variables["PYTHONPATH"] = f"{tmp_path}{os.pathsep}{variables['PYTHONPATH']}"
        caches = {f"MLSPACES_{name}_DIR": str(tmp_path / name) for name in ("CACHE", "ASSETS")}
        return os.environ | variables | caches

    yield environment
    assert log.read_text() == ""


def failure(env, *flags):
    """The one step that failed, and the rest of its line."""
    report = sbench("doctor", *flags, env=env, expect=1).stdout
    (line,) = [line for line in report.splitlines() if line.startswith("MISSING")]
    assert "untried predicate" in report
    return line[8:23].strip(), line[23:]


def in_molmospaces(robot=None):
    return ["--world", "molmospaces", "--robot-dir", robot or stand_in_robot()]


def test_builtin_is_ready_unless_it_cannot_render(environment):
    report = sbench(
        "doctor", env=environment() | {"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}
    ).stdout
    assert "the graph ignores ROS_DISCOVERY_SERVER" in report
    assert "Ready to run." in report
    step, text = failure(environment("sys.modules['OpenGL.osmesa'] = None"))
    assert step == "MuJoCo"
    assert "libosmesa6" in text


@needs_molmo
def test_molmospaces_loads_renders_steps_and_tests_a_predicate(environment):
    flags = [*in_molmospaces(), "--house", EXAMPLES / "scene" / "flat.xml"]
    report = sbench("doctor", *flags, env=environment()).stdout
    passed = {line[8:23].strip() for line in report.splitlines() if line.startswith("ok")}
    assert {"robot", "house", "loading", "rendering", "physics", "predicate"} <= passed


@needs_molmo
@pytest.mark.soak
def test_a_missing_or_incomplete_robot_is_named(environment, tmp_path):
    step, text = failure(environment(), *in_molmospaces(tmp_path))
    assert step == "robot"
    assert "has no model.xml" in text
    robot = shutil.copytree(stand_in_robot(), tmp_path / "robot")
    shutil.rmtree(robot / "assets")
    step, text = failure(environment(), *in_molmospaces(robot))
    assert step == "loading"
    assert "robot_dir" in text


@needs_molmo
@pytest.mark.soak
def test_a_download_that_finds_no_network_is_named(environment):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = environment(DEAD_SERVER.format(port=closed.getsockname()[1]))
        for expected, flags in [
            ("robot", ["--world", "molmospaces"]),
            ("house", [*in_molmospaces(), "--house", "procthor-10k/val/7"]),
        ]:
            step, text = failure(env, *flags)
            assert step == expected
            assert "download server cannot be reached" in text


@needs_molmo
def test_a_house_without_its_assets_is_named(environment, tmp_path):
    scene = tmp_path / "house.xml"
    scene.write_text('<mujoco><asset><mesh file="absent.obj"/></asset></mujoco>')
    step, text = failure(environment(), *in_molmospaces(), "--house", scene)
    assert step == "house"
    assert "assets may not be installed" in text


@needs_molmo
def test_a_wrong_mujoco_is_named(environment):
    env = environment(VERSION.format(package="mujoco", version="4.0.0"))
    step, text = failure(env, *in_molmospaces())
    assert step == "MolmoSpaces"
    assert "needs MuJoCo 3.5.x, but 4.0.0 is installed" in text


def test_a_run_without_the_package_is_refused_with_the_remedy(environment, tmp_path):
    env = environment(VERSION.format(package="molmo-spaces", version=""))
    refused = sbench("run", "--world", "molmospaces", "--out", tmp_path / "out", env=env, expect=2)
    assert "not installed. In the checkout, run `make molmospaces`" in refused.stderr
    assert not (tmp_path / "out").exists()
