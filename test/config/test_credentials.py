"""Which server gets which key, and that a secret in the settings reaches no message."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.tools import Done
from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError, ModelRequest
from sbench_ros.core.tool import spec_of
from sbench_ros.report.cause_judge import build_judge
from sbench_ros.skills.policies._socket import PolicySocket
from sbench_ros.skills.policy import PolicyError
from sbench_ros.skills.policy_settings import PolicySettings
from support.chat_server import ChatServer, agent_at, refusal

SECRET = "SECRETabc123abc123abc123"


def load(folder, text, **flags):
    (folder / "settings.yaml").write_text(text)
    return load_settings(folder / "settings.yaml", flags)


@pytest.mark.parametrize(
    ("url", "gets_key"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://127.0.0.1:8000/v1", True),
        ("http://localhost:8000/v1", True),
        ("http://[::1]:8000/v1", True),
        ("https://gateway.example/v1", True),
        ("http://api.openai.com/v1", False),
        ("http://gateway.example/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://notapi.openai.com/v1", False),
        ("http://127.0.0.1.example/v1", False),
        ("https://other.example/v1", False),
    ],
)
def test_openais_key_goes_only_where_it_was_meant(monkeypatch, url, gets_key):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/openai")
    found = load_settings(None, {"model": {"base_url": url}})
    variables = {role.api_key_env for role in (found.model, found.writer, found.judge)}
    assert variables == {"OPENAI_API_KEY" if gets_key else ""}


def test_a_named_key_does_not_follow_a_role_or_a_flag_to_another_host(tmp_path):
    text = "model: {base_url: 'https://one.example/v1', api_key_env: ONE_KEY}\n"
    found = load(tmp_path, text + "writer: {base_url: 'https://two.example/v1'}")
    assert (found.judge.api_key_env, found.writer.api_key_env) == ("ONE_KEY", "")
    elsewhere = {"base_url": "https://two.example/v1"}
    assert load(tmp_path, text, model=elsewhere).model.api_key_env == ""
    named = elsewhere | {"api_key_env": "TWO_KEY"}
    assert load(tmp_path, text, model=named).model.api_key_env == "TWO_KEY"


@pytest.mark.parametrize(
    "text",
    [
        "judge: {base_url: 'http://bob:%s@127.0.0.1:1/v1'}",
        "model: {base_url: 'https://host.example/v1?key=%s'}",
        "model: {base_url: 'https://host.example/sk-%s/v1'}",
        "model: {base_url: 'sk-%s'}",
        "model: {api_key_env: hf_%s}",
        "writer: {API-Key-Env: sk-%s}",
        "model: {api_key: %s}",
        "model: {extra_body: {headers: {Authorization: %s}}}",
        "model: {api_key_env: [%s",
        "policy: {url: 'ws://host.example/?token=%s'}",
        "policy: {api_key_env: %s}",
    ],
)
def test_a_secret_in_the_settings_is_refused_and_not_repeated(tmp_path, text):
    with pytest.raises(InputError) as refused:
        load(tmp_path, text % SECRET)
    assert "settings.yaml:" in str(refused.value)
    assert SECRET not in str(refused.value)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text("/?#:@% []", max_size=3), st.sampled_from(["http://", "https://", ""]))
def test_no_password_shows_in_a_refusal_whatever_it_holds(marks, scheme):
    with pytest.raises(InputError) as refused:
        load_settings(None, {"model": {"base_url": f"{scheme}bob:{SECRET}{marks}@host/v1"}})
    assert SECRET not in str(refused.value)


def test_a_variable_in_a_url_is_sent_and_never_shown(monkeypatch):
    monkeypatch.setenv("GATE", SECRET)
    request = ModelRequest("planner", "", ("Go.",), (spec_of(Done),))
    with ChatServer(lambda body: refusal(400, f"No: {server.paths[-1]}")) as server:
        model = agent_at(server.url + "?code=${GATE}").model(0)
        with pytest.raises(ModelError) as refused:
            model.complete(request)
    assert server.paths == [f"/v1/chat/completions?code={SECRET}"]
    assert SECRET not in str(refused.value)
    policy = PolicySettings(url=server.url.replace("http", "ws") + "?code=${GATE}", retries=0)
    with pytest.raises(PolicyError) as refused:
        PolicySocket(policy).exchange(None)
    assert SECRET not in str(refused.value)


def test_a_reports_judge_takes_no_address_and_no_key_from_the_run(tmp_path):
    stored = load(tmp_path, "judge: {base_url: 'https://theirs.example/v1', api_key_env: HOME}")
    endpoint = build_judge(stored, "m", None)._agent._endpoints["planner"]
    default = load_settings(None, {}).model
    assert (endpoint.base_url, endpoint.api_key_env) == (default.base_url, "OPENAI_API_KEY")


@pytest.mark.parametrize(
    "model",
    [
        {"base_url": f"https://gateway.example/{'0a' * 16}/v1"},
        {"base_url": "https://gateway.example/v1;key=abc"},
        {"base_url": "https://gateway.example/v1?access=123e4567-e89b-12d3-a456-426614174000"},
        {"base_url": "https://gateway.example/v1?key=${hf_abcdefghij}"},
        {"extra_body": {"fallbacks": [{"api_key": "abc"}]}},
        {"extra_body": {"hf": "hf_abcdefghij"}},
    ],
)
def test_a_key_is_refused_wherever_it_stands(model):
    with pytest.raises(InputError, match="key") as error:
        load_settings(None, {"model": model})
    assert "abc" not in str(error.value)
