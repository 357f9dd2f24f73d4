"""What can be checked of docker/ and the workflow without an engine."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
COMPOSE = ROOT / "docker/compose.yaml"
KEYS = {"HF_TOKEN", "OPENAI_API_KEY", "POLICY_API_KEY", "VLLM_API_KEY"}


def requirements(extras):
    command = [sys.executable, "-S", ROOT / "docker/requirements.py", ROOT / "pyproject.toml"]
    return subprocess.run([*command, extras], capture_output=True, text=True)


def test_each_dependency_comes_from_pip_or_from_rosdep():
    from_pip = requirements("video,embedding").stdout.splitlines()
    package = ElementTree.parse(ROOT / "package.xml").getroot()
    from_rosdep = {entry.text for entry in package if entry.tag in ("depend", "exec_depend")}
    extras = PROJECT["optional-dependencies"]
    for line in [*PROJECT["dependencies"], *extras["video"], *extras["embedding"]]:
        name = re.match(r"[\w-]+", line)[0].removeprefix("ros-").replace("-", "_")
        assert (line in from_pip) != (name in from_rosdep), line
    assert "numpy<2" in from_pip


def test_an_unknown_extra_stops_the_build():
    done = requirements("vidoe")
    assert done.returncode == 1
    assert "no extra 'vidoe'" in done.stderr


def test_the_build_is_sent_what_cmake_reads_and_nothing_by_default():
    lines = (ROOT / ".dockerignore").read_text(encoding="utf-8").splitlines()
    rules = [line for line in lines if line and not line.startswith("#")]
    sent = {rule[1:] for rule in rules if rule.startswith("!")}
    assert rules[0] == "*"
    assert all((ROOT / name).exists() for name in sent)
    cmake = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    folders = re.search(r"foreach\(folder (.*)\)", cmake)[1].split()
    assert {*folders, "cmake", "msg", "scripts", "sbench_ros", "pyproject.toml"} <= sent


def test_no_port_leaves_loopback_and_no_key_is_written_down():
    services = yaml.safe_load(COMPOSE.read_text(encoding="utf-8"))["services"].values()
    ports = [port for service in services for port in service.get("ports", ())]
    assert {port.partition(":")[0] for port in ports} == {"127.0.0.1"}
    variables = {entry for service in services for entry in service["environment"]}
    assert {entry for entry in variables if re.search("KEY|TOKEN", entry)} == KEYS


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
@pytest.mark.parametrize("preset", ["qwen_vl", "cosmos3"])
def test_compose_gives_both_sides_the_same_preset_and_key(preset):
    command = ["docker-compose", "-f", COMPOSE, "--profile", "*", "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], "PRESET": preset, "VLLM_API_KEY": "a-key"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    sweep, vllm = services["sweep"], services["vllm"]
    mounts = {volume["target"]: volume["source"] for volume in vllm["volumes"]}
    flags = Path(vllm["command"][1])
    assert Path(mounts[str(flags.parent)], flags.name).samefile(ROOT / f"config/vllm/{preset}.yaml")
    assert sweep["entrypoint"][-2:] == ["--config", preset]
    assert sweep["environment"]["VLLM_API_KEY"] == vllm["environment"]["VLLM_API_KEY"] == "a-key"
    assert sweep["depends_on"]["vllm"]["condition"] == "service_healthy"
    assert int(sweep["shm_size"]) == int(services["sbench"]["shm_size"]) >= 2**30


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_finds_nothing():
    command = ["actionlint", *ROOT.glob(".github/workflows/*.yaml")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("hadolint"), reason="hadolint is not on PATH")
def test_hadolint_finds_nothing():
    done = subprocess.run(["hadolint", ROOT / "docker/Dockerfile"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
