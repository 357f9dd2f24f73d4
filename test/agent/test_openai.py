import io
import json
import logging
import subprocess
import sys
import traceback
from dataclasses import replace

import pytest
from PIL import Image
from pydantic import ValidationError

from sbench_ros.core.model import (
    ModelError,
    ModelMisconfiguredError,
    ModelRequest,
    Picture,
    ToolSpec,
)
from support.chat_server import (
    KEY_VARIABLE,
    ChatServer,
    Raw,
    agent_at,
    call,
    completion,
    images_of,
    refusal,
    script,
    text_of,
)
from support.responses_api import as_chat_body

KEY = "sk-test/0123456789"
SCHEMA = {"type": "object", "properties": {"why": {"type": "string"}, "at": {"type": "string"}}}
REQUEST = ModelRequest("planner", "Be brief.", ("Tidy up.",), (ToolSpec("Done", "End.", SCHEMA),))
DONE = call("Done")


def ask(server, request=REQUEST, **settings):
    return agent_at(server.url, **settings).model(0).complete(request)


def with_pictures(count):
    jpeg = io.BytesIO()
    Image.new("RGB", (64, 36)).save(jpeg, "JPEG")
    pictures = [Picture(f"View {index}", jpeg.getvalue()) for index in range(count)]
    return replace(REQUEST, parts=("Look.", *pictures, "Act."))


def test_a_request_demands_one_strict_tool_call():
    with ChatServer(script(DONE)) as server:
        reply = ask(server)
    body = json.loads(server.bodies[0])
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert (body["tool_choice"], body["parallel_tool_calls"]) == ("required", False)
    assert body["tools"][0]["function"]["strict"] is True
    assert list(body["tools"][0]["function"]["parameters"]["properties"]) == ["why", "at"]
    assert not {"max_tokens", "temperature"} & set(body)
    assert reply.message == DONE
    assert min(reply.prompt_tokens, reply.completion_tokens, reply.seconds) > 0


def test_only_the_seed_and_the_repeat_change_a_requests_bytes():
    with ChatServer(lambda body: DONE) as server:
        for seed, repeat in [(0, 0), (0, 0), (0, 1), (1, 0)]:
            agent_at(server.url, seed=seed).model(repeat).complete(with_pictures(6))
    assert server.bodies[0] == server.bodies[1]
    assert len(set(server.bodies)) == 3


@pytest.mark.parametrize(
    ("settings", "sent"), [({}, 3), ({"max_images": 1}, 1), ({"images": False}, 0)]
)
def test_a_server_gets_no_more_images_than_it_takes_and_every_caption(settings, sent):
    with ChatServer(script(DONE)) as server:
        ask(server, with_pictures(3), **settings)
    body = json.loads(server.bodies[0])
    assert len(images_of(body)) == sent
    assert all(words in text_of(body) for words in ("Look.", "View 0", "View 2", "Act."))


def test_each_role_has_its_own_endpoint():
    with ChatServer(script()) as planner, ChatServer(script(DONE, refusal(404, ""))) as writer:
        agent = agent_at(planner.url, writer={"base_url": writer.url, "images": False})
        request = replace(with_pictures(1), role="writer")
        agent.model(0).complete(request)
        with pytest.raises(ModelMisconfiguredError, match=r"writer\.base_url"):
            agent.model(0).complete(request)
    assert agent.takes_images
    assert not images_of(json.loads(writer.bodies[0]))


def test_the_system_text_can_open_the_user_message():
    with ChatServer(script(DONE)) as server:
        ask(server, system_role=False)
    messages = json.loads(server.bodies[0])["messages"]
    assert messages == [{"role": "user", "content": "Be brief.\n\nTidy up."}]


def test_any_text_can_be_sent():
    with ChatServer(script(DONE)) as server:
        ask(server, replace(REQUEST, parts=("머그잔 \ud83d",)))
    assert text_of(json.loads(server.bodies[0])).endswith("머그잔 ?")


def test_extra_body_adds_replaces_and_removes_fields_but_not_the_prompt():
    extra = {"reasoning_effort": "low", "tool_choice": "auto", "seed": None}
    with ChatServer(script(DONE)) as server:
        ask(server, extra_body=extra, temperature=None)
    body = json.loads(server.bodies[0])
    assert (body["reasoning_effort"], body["tool_choice"]) == ("low", "auto")
    assert not {"seed", "temperature"} & set(body)
    with pytest.raises(ValidationError, match="cannot set messages"):
        agent_at(server.url, extra_body={"messages": []})


def test_identity_holds_what_can_change_a_reply_and_nothing_else():
    identity = agent_at("a").identity
    assert agent_at("b", api_key_env="OTHER", timeout_s=1, retries=9).identity == identity
    changes = [{"seed": 1}, {"name": "x"}, {"max_images": 1}, {"writer": {"temperature": 1}}]
    assert all(agent_at("a", **change).identity != identity for change in changes)


@pytest.mark.parametrize(
    ("field", "complaint"),
    [
        ("seed", 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'),
        ("parallel_tool_calls", "Unsupported parameter: 'parallel_tool_calls'."),
        ("strict", "tools.0.function.strict: Extra inputs are not permitted"),
    ],
)
def test_a_rejected_field_is_given_up_once_and_for_all(field, complaint):
    def respond(body):
        return refusal(400, complaint) if f'"{field}"' in json.dumps(body) else DONE

    with ChatServer(respond) as server:
        agent = agent_at(server.url, retries=0)
        for repeat in range(2):
            agent.model(repeat).complete(REQUEST)
    assert len(server.bodies) == 3


def test_a_request_echoed_in_a_refusal_costs_no_other_field():
    detail = {"loc": ["body", "seed"], "msg": "Not permitted", "input": {"temperature": 0}}
    with ChatServer(script(Raw(422, json.dumps({"detail": [detail]}).encode()), DONE)) as server:
        ask(server, temperature=0)
    assert {"seed", "temperature"} & set(json.loads(server.bodies[1])) == {"temperature"}


@pytest.mark.parametrize(
    ("status", "complaint", "advice"),
    [
        (401, "No", f"{KEY_VARIABLE} holds no key.*model.api_key_env"),
        (403, "No", "model.api_key_env"),
        (429, "insufficient_quota", "no credit"),
        (404, "Not Found", r"model.base_url \(--base-url\)"),
        (404, "The model `x` does not exist.", r"model.name \(--model\)"),
        (307, "", "model.base_url"),
        (500, "image input is not supported - hint: provide the mmproj", "model.images to false"),
        (400, "x is not a multimodal model", "model.images to false"),
        (400, "At most 1 image(s) may be provided in one prompt.", "model.max_images"),
        (400, 'tool_choice="required" requires --tool-call-parser', "--enable-auto-tool-choice"),
        (400, "Function tools with reasoning_effort are not supported", "model.extra_body"),
        (500, "System role not supported", "model.system_role"),
        (400, "Your credit balance is too low", "no credit"),
    ],
)
def test_a_wrong_setting_is_named_at_once(status, complaint, advice):
    with (
        ChatServer(lambda body: refusal(status, complaint)) as server,
        pytest.raises(ModelMisconfiguredError, match=advice),
    ):
        ask(server)


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_an_echoed_key_is_in_no_error_or_log(monkeypatch, caplog, status):
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\n")
    caplog.set_level(logging.DEBUG)
    echo = refusal(status, f"{KEY} {'.' * 280} {KEY}")
    with ChatServer(lambda body: echo, key=KEY) as server, pytest.raises(ModelError) as error:
        ask(server)
    assert "[key]" in str(error.value)
    assert KEY[:7] not in "".join(traceback.format_exception(error.value)) + caplog.text


@pytest.mark.parametrize(("key", "kept"), [(KEY, "[key]"), ("EMPTY", "EMPTY")])
def test_a_key_is_struck_from_a_reply_unless_it_is_a_placeholder(monkeypatch, key, kept):
    monkeypatch.setenv(KEY_VARIABLE, key)
    with ChatServer(script({"content": key})) as server:
        assert ask(server).message == {"content": kept}


def test_no_other_variables_key_is_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ChatServer(script(DONE)) as server:
        ask(server)
    assert server.authorizations == [None]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_is_not_sent_through_a_proxy(monkeypatch, host):
    with ChatServer(script()) as proxy, ChatServer(script(DONE)) as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        ask(server, base_url=server.url.replace("127.0.0.1", host))
    assert not proxy.authorizations


def test_loading_the_agent_does_not_import_the_library():
    code = "import sys, sbench_ros.agent.llm.openai; sys.exit('httpx2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_refusal_that_quotes_the_request_gives_up_no_field():
    def respond(body):
        quoted = json.dumps({key: body[key] for key in ("seed", "temperature")})
        return (
            refusal(400, f"Invalid content in {quoted}")
            if len(server.bodies) == 1
            else call("Done")
        )

    with ChatServer(respond) as server:
        model = agent_at(server.url, temperature=0).model(0)
        with pytest.raises(ModelError):
            model.complete(REQUEST)
        model.complete(REQUEST)
    assert server.bodies[0] == server.bodies[1]


@pytest.mark.parametrize(
    ("status", "complaint", "last"),
    [
        (400, "Thinking mode does not support this tool_choice", "auto"),
        (400, "Thinking may not be enabled when the request forces tool use.", "auto"),
        (404, "No endpoints found that support the provided 'tool_choice' value.", "auto"),
        (400, "Unknown field: tool_choice", None),
    ],
)
def test_a_server_that_refuses_a_forced_call_is_not_sent_one_again(status, complaint, last):
    def respond(body):
        return DONE if body.get("tool_choice") == last else refusal(status, complaint)

    with ChatServer(respond) as server:
        model = agent_at(server.url, retries=0).model(0)
        model.complete(REQUEST)
        sent = len(server.bodies)
        model.complete(REQUEST)
    assert len(server.bodies) == sent + 1


@pytest.mark.parametrize(
    ("settings", "complaint", "named"),
    [
        (
            {"temperature": 0},
            "Unsupported value: 'temperature' does not support 0.",
            "model.temperature",
        ),
        ({"max_tokens": 99999}, "max_tokens is too large: 99999", "model.max_tokens"),
        ({"max_tokens": 9}, "Unknown parameter: 'max_tokens'.", "model.max_tokens"),
        (
            {"extra_body": {"top_k": 5}},
            "Unrecognized request argument: top_k",
            "model.extra_body.top_k",
        ),
        (
            {"extra_body": {"tool_choice": "required"}},
            "does not support this tool_choice",
            "model.extra_body.tool_choice",
        ),
        ({"seed": 3}, 'Unknown name "seed"', "--seed"),
    ],
)
def test_a_setting_that_the_user_gave_is_never_dropped(settings, complaint, named):
    with (
        ChatServer(script(refusal(400, complaint))) as server,
        pytest.raises(ModelMisconfiguredError, match=named),
    ):
        ask(server, **settings)


def test_a_limit_is_sent_under_the_name_that_the_server_wants():
    renamed = refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    with ChatServer(script(renamed, DONE)) as server:
        ask(server, max_tokens=64)
    assert json.loads(server.bodies[1])["max_completion_tokens"] == 64


def test_a_server_with_only_the_responses_api_gets_the_whole_request_there():
    settings = {"max_tokens": 64, "temperature": 0.5, "extra_body": {"reasoning_effort": "low"}}
    with ChatServer(lambda body: DONE, responses=True) as server:
        model = agent_at(server.url, **settings).model(0)
        replies = [model.complete(with_pictures(2)) for _ in range(2)]
        with pytest.raises(ModelMisconfiguredError, match="--seed"):
            ask(server, seed=3)
    assert server.paths[:3] == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    assert replies[0].message["tool_calls"] == DONE["tool_calls"]
    assert replies[0].prompt_tokens > 0
    body = json.loads(server.bodies[0])
    assert (body["max_output_tokens"], body["temperature"]) == (64, 0.5)
    assert (body["reasoning"], body["store"]) == ({"effort": "low"}, False)
    assert len(images_of(as_chat_body(body))) == 2


def test_a_refusal_that_points_to_the_responses_api_is_followed():
    pointer = refusal(
        400, "Function tools with reasoning_effort are not supported. Use /v1/responses."
    )
    with (
        ChatServer(script(pointer)) as server,
        pytest.raises(ModelMisconfiguredError, match="Function tools"),
    ):
        ask(server)
    assert server.paths == ["/v1/chat/completions", "/v1/responses"]


def test_a_query_string_stays_after_the_path_and_a_variable_in_it_is_not_shown(monkeypatch):
    monkeypatch.setenv("GATE", "open/sesame-42")
    with (
        ChatServer(lambda body: refusal(400, f"Cannot serve {server.paths[0]}")) as server,
        pytest.raises(ModelError, match="Cannot serve") as error,
    ):
        ask(server, base_url=server.url + "/?api-version=2024-10-21&code=${GATE}")
    assert server.paths == ["/v1/chat/completions?api-version=2024-10-21&code=open%2Fsesame-42"]
    assert "sesame" not in str(error.value)


def test_a_reply_says_who_answered():
    named = {"model": "big-0613", "provider": "Cloud", "system_fingerprint": "fp_1"}
    with ChatServer(script(completion(DONE, **named))) as server:
        assert ask(server).details.answered_by == "big-0613 via Cloud (fp_1)"
