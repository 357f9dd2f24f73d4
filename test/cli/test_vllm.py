"""The vLLM sidecar and its launch arguments, with a stand-in for the `vllm` command."""

import json
import socket
from pathlib import Path

import pytest
import yaml

from sbench_ros.cli.launch import prepare
from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.runner.vllm_server import VllmError, VllmServer, presets
from support import fake_vllm
from support.runs import is_alive, wait_for


@pytest.fixture
def port():
    return fake_vllm.free_port()


@pytest.fixture
def sidecar(tmp_path, port):
    flags = {"model": {"base_url": f"http://127.0.0.1:{port}/v1"}}
    endpoint = load_settings(Path("cosmos3"), flags).model
    return lambda: VllmServer(endpoint, presets()["cosmos3"], tmp_path / "vllm.log")


@pytest.fixture
def launch(tmp_path, port, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", fake_vllm.quiet_domain())
    monkeypatch.delenv("VLLM_API_KEY", raising=False)
    monkeypatch.chdir(tmp_path)
    usual = {"base_url": f"http://127.0.0.1:{port}/v1", "out": str(tmp_path / "out")}
    return lambda **arguments: prepare(usual | arguments, tmp_path)


def assert_nothing_is_left(folder):
    wait_for(lambda: not any(map(is_alive, fake_vllm.started(folder)["pids"])), 20)


@pytest.mark.parametrize("name", ["qwen_vl", "cosmos3"])
def test_a_presets_settings_match_its_servers_flags(name):
    settings = load_settings(Path(name), {})
    flags = yaml.safe_load(presets()[name].read_text())
    images = json.loads(flags["limit-mm-per-prompt"])["image"]
    assert settings.agent == "openai"
    for role in (settings.model, settings.writer, settings.judge):
        assert (role.name, role.max_images) == (flags["model"], images)
        assert role.api_key_env == "VLLM_API_KEY"
    assert flags["enable-auto-tool-choice"] is True
    assert flags["host"] == "127.0.0.1"
    assert (images == 1) == (name == "cosmos3")


def test_the_model_is_checked_once_the_server_is_healthy(launch, tmp_path, port, monkeypatch):
    monkeypatch.setenv("PATH", fake_vllm.install(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("MY_KEY", "key-0123456789")
    monkeypatch.delenv("VLLM_NO_USAGE_STATS", raising=False)
    Path("mine.yaml").write_text("agent: openai\nmodel: {name: mine, api_key_env: MY_KEY}")
    prepared = launch(vllm="qwen_vl", config="mine.yaml", limit="1")
    prepared.domain.claim.close()
    prepared.sidecar.stop()
    started = fake_vllm.started(tmp_path)
    config = tmp_path / "vllm-flags.generated.yaml"
    assert yaml.safe_load(config.read_text()) == yaml.safe_load(presets()["qwen_vl"].read_text())
    flags = ["--config", str(config), "--host", "127.0.0.1", "--port", str(port)]
    assert started["arguments"] == ["serve", "mine", *flags]
    assert started["environment"] == {
        "VLLM_API_KEY": "key-0123456789",
        "VLLM_NO_USAGE_STATS": "1",
        "PYTHONPATH": None,
    }
    assert_nothing_is_left(tmp_path)


def test_the_server_gets_the_flags_in_a_form_that_it_reads(tmp_path, port, monkeypatch):
    monkeypatch.setenv("PATH", fake_vllm.install(tmp_path, "crash"))
    text = "Max_Model_Len:\N{NO-BREAK SPACE}8192\nenforce-eager: yes\nrevision:\n---\n"
    (tmp_path / "f.txt").write_text(text, "utf-16")
    flags = {"model": {"base_url": f"http://127.0.0.1:{port}/v1"}}
    endpoint = load_settings(Path("cosmos3"), flags).model
    with pytest.raises(VllmError):
        VllmServer(endpoint, tmp_path / "f.txt", tmp_path / "vllm.log").start(60)
    config = Path(fake_vllm.started(tmp_path)["arguments"][3])
    assert yaml.safe_load(config.read_text()) == {"max-model-len": 8192, "enforce-eager": True}


def test_a_crash_is_quoted_and_leaves_no_worker(sidecar, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", fake_vllm.install(tmp_path, "crash"))
    with pytest.raises(VllmError, match=r"ended with status 1.*\n  CUDA out of memory"):
        sidecar().start(60)
    assert_nothing_is_left(tmp_path)


def test_a_server_that_never_comes_up_is_given_up(sidecar, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", fake_vllm.install(tmp_path, "hang"))
    for _ in range(2):  # The port is free again for the second.
        with pytest.raises(VllmError, match=r"not healthy after 0\.01 s; vllm_wait_s"):
            sidecar().start(0.01)


def test_a_taken_port_is_refused(sidecar, tmp_path, port, monkeypatch):
    monkeypatch.setenv("PATH", fake_vllm.install(tmp_path))
    with socket.create_server(("127.0.0.1", port)), pytest.raises(InputError, match=f"port {port}"):
        sidecar().start(60)
    assert fake_vllm.started(tmp_path) is None


def test_a_key_that_only_the_server_would_have_is_refused(launch, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", fake_vllm.install(tmp_path, "crash"))
    monkeypatch.setenv("VLLM_API_KEY", "key-0123456789")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    Path("f.yaml").write_text("enforce-eager: true")
    with pytest.raises(SystemExit, match="2"):
        launch(vllm="f.yaml", model="m")
    assert "Set model.api_key_env to VLLM_API_KEY" in capsys.readouterr().err
    assert fake_vllm.started(tmp_path) is None


def test_a_missing_vllm_names_the_extra(sidecar, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.executable", str(tmp_path / "python"))
    with pytest.raises(InputError, match=r"sbench_ros\[vllm\]"):
        sidecar().start(60)


@pytest.mark.parametrize(
    ("arguments", "file", "cause"),
    [
        ({"vllm": "cosmos"}, "", "the nearest is 'cosmos3'"),
        ({"vllm": "true"}, "", "name a preset (cosmos3, qwen_vl)"),
        (
            {"vllm": "True", "config": "cosmos3", "limit": "1", "vllm_wait_s": "nan"},
            "",
            "not 'nan'",
        ),
        ({"vllm": "cosmos3", "agent": "reference", "base_url": ""}, "", "add agent:=openai"),
        (
            {"vllm": "cosmos3", "base_url": "https://127.0.0.1:{port}/v1"},
            "",
            "http://127.0.0.1:PORT/v1",
        ),
        (
            {"vllm": "f.yaml", "model": "m"},
            "api_key: secret",
            "the variable that api_key_env names",
        ),
        ({"vllm": "f.yaml", "model": "m"}, "HF_Token: secret", "the variable HF_TOKEN"),
        ({"vllm": "f.yaml", "model": "m"}, "max-num-seqs: 1\nmax_num_seqs: 2", "given twice"),
        ({"vllm": "f.yaml", "model": "m"}, "model: {name: m}", "holds settings"),
        ({"vllm": "f.yaml", "model": "m"}, "--enforce-eager", "keys with values"),
    ],
)
def test_bad_arguments_start_nothing(
    launch, tmp_path, port, monkeypatch, capsys, arguments, file, cause
):
    monkeypatch.setenv("PATH", fake_vllm.install(tmp_path, "crash"))
    Path("f.yaml").write_text(file)
    with pytest.raises(SystemExit, match="2"):
        launch(**{name: value.format(port=port) for name, value in arguments.items()})
    assert cause in capsys.readouterr().err
    assert fake_vllm.started(tmp_path) is None
