"""The preflight of the `openai` agent."""

import json
import socket
import threading

import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelMisconfiguredError
from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.run import preflight as check_servers
from support.chat_server import HANG, KEY_VARIABLE, ChatServer, Raw, agent_at, images_of, refusal

KEY = "sk-test-0123456789"


def unused(body):
    raise AssertionError("the preflight sent a request that does not say that it is a trial")


def complaint(url, **settings):
    with pytest.raises(ModelMisconfiguredError) as error:
        agent_at(url, **settings).check()
    return str(error.value)


@pytest.fixture
def port():
    """A bound socket that is not listening, and its URL."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound, f"http://127.0.0.1:{bound.getsockname()[1]}/v1"


@pytest.mark.parametrize("models", [("test-model",), None])
def test_one_probe_serves_both_roles(models):
    with ChatServer(unused, models) as server:
        agent_at(server.url + "/").check()
    assert len(server.probes) == 1


@pytest.mark.parametrize("key", ["", "sk-wrong-9876543210", "sk-wrong\nline", "sk-wrong-é"])
@pytest.mark.parametrize("kind", [{}, {"open_list": True}, {"models": None}])
def test_a_wrong_key_is_found_and_not_shown(monkeypatch, key, kind):
    monkeypatch.setenv(KEY_VARIABLE, key)
    with ChatServer(unused, key=KEY, **kind) as server:
        text = complaint(server.url)
    assert KEY_VARIABLE in text
    assert "sk-wrong" not in text


def test_a_wrong_name_gets_the_nearest_served_one():
    with ChatServer(unused, ("llava", "Qwen/Qwen3-VL-8B", "test-model")) as server:
        assert "--model). The nearest name that it lists is 'Qwen/Qwen3-VL-8B'" in complaint(
            server.url, name="Qwen3-VL"
        )
        assert "writer.name" in complaint(server.url, writer={"name": "lava"})


def test_a_wrong_name_is_found_without_a_list():
    with ChatServer(unused, None, probe=lambda body: refusal(404, "model 'x' not found")) as server:
        assert "model.name" in complaint(server.url)


def test_a_server_that_answers_to_any_name_passes_with_a_warning(caplog):
    with ChatServer(unused, ("model.gguf",), any_name=True) as server:
        agent_at(server.url).check()
    assert "'model.gguf'" in caplog.text


@pytest.mark.parametrize("answer", [HANG, refusal(429, "Busy"), refusal(503, "Loading model")])
def test_a_busy_server_passes(answer):
    with ChatServer(unused, probe=lambda body: answer) as server:
        agent_at(server.url, timeout_s=1).check()


def test_a_missing_v1_is_pointed_out():
    with ChatServer(unused) as server:
        assert "usually ends in /v1" in complaint(server.url.removesuffix("/v1"))


@pytest.mark.parametrize("status", [200, 400, 405, 501])
def test_another_kind_of_web_server_is_a_wrong_url(status):
    with ChatServer(unused, None, probe=lambda body: Raw(status, b"<html>")) as server:
        assert "--base-url" in complaint(server.url)


def test_a_closed_port_is_a_wrong_url(port):
    assert "No model server answers" in complaint(port[1])


def test_a_silent_port_is_a_wrong_url(port):
    bound, url = port
    bound.listen()
    assert "no answer in 0.1 s" in complaint(url, timeout_s=0.1)


@pytest.mark.soak
def test_a_port_that_does_not_speak_http_is_a_wrong_url(port):
    bound, url = port
    bound.listen()

    def greet():
        with bound.accept()[0] as peer:
            peer.sendall(b"Not HTTP\r\n\r\n")

    threading.Thread(target=greet, daemon=True).start()
    assert "--base-url" in complaint(url)


@pytest.mark.parametrize(
    "form",
    ["", "{}/v1", "ftp://{}", "http://", "http://{}x", "http://[{}", "http://me:hunter2@{}/v1"],
)
def test_a_malformed_url_is_refused(port, form):
    text = complaint(form.format(port[1].split("/")[2]))
    assert "--base-url" in text
    assert "hunter2" not in text


@pytest.mark.parametrize("listed", ["test-model:latest", "models/test-model"])
def test_ollamas_and_geminis_spellings_are_the_same_name(listed, caplog):
    with ChatServer(unused, (listed,), any_name=True, probe=lambda body: HANG) as server:
        agent_at(server.url, timeout_s=0.5).check()
    assert not caplog.text


def preflight(server, tmp_path, **flags):
    flags = {"agent": "openai", "model": "test-model", "base_url": server.url} | flags
    check_servers(make_plan(None, tmp_path / "out", **flags))
    return [json.loads(probe) for probe in server.probes]


def tools_of(body):
    return [tool["function"]["name"] for tool in body["tools"]]


def test_it_sends_the_tools_and_pictures_of_each_role_that_the_run_uses(tmp_path):
    with ChatServer(unused) as server:
        [planner] = preflight(server, tmp_path, arms="blind")
    assert tools_of(planner) == ["ExecuteRskill", "Wait", "Done", "Abort"]
    assert images_of(planner)
    with ChatServer(unused) as server:
        writer, planner, judge = preflight(server, tmp_path, arms="notes", planner="ledger")
    assert (tools_of(writer), tools_of(judge)) == (["MemoryWrite"], ["ReportProgress"])
    assert "DecomposeMission" in tools_of(planner)
    assert [bool(images_of(body)) for body in (writer, planner, judge)] == [True, False, True]


@pytest.mark.parametrize(
    ("status", "words", "advice"),
    [
        (500, "image input is not supported", "model.images to false"),
        (400, "tools param requires --jinja flag", "--jinja"),
        (400, "exceeds the available context size", "longer context"),
        (400, "Something new", "Something new"),
    ],
)
def test_a_refusal_that_every_unit_would_meet_stops_the_run_at_once(
    tmp_path, status, words, advice
):
    with (
        ChatServer(unused, probe=lambda body: refusal(status, words)) as server,
        pytest.raises(InputError, match=advice),
    ):
        preflight(server, tmp_path)
