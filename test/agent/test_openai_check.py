"""The preflight of the `openai` agent."""

import socket
import threading

import pytest

from sbench_ros.contract._model import ModelMisconfiguredError
from support.chat_server import HANG, KEY_VARIABLE, ChatServer, Raw, agent_at, refusal

KEY = "sk-test-0123456789"


def unused(body):
    raise AssertionError("the preflight sent a request with tools")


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


def test_a_list_that_checks_the_key_settles_it(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with ChatServer(unused, key=KEY) as server:
        agent_at(server.url).check()
    assert not server.probes


@pytest.mark.parametrize("models", [("test-model",), None])
def test_otherwise_one_probe_serves_both_roles(models):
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
    ["", "{}/v1", "ftp://{}", "http://", "http://{}x", "http://[{}", "http://me:secret@{}/v1"],
)
def test_a_malformed_url_is_refused(port, form):
    text = complaint(form.format(port[1].split("/")[2]))
    assert "--base-url" in text
    assert "secret" not in text
