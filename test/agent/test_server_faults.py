"""Whose fault a reply without a call is, and what is done about it."""

import json
import random
import re
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.tools import Abort
from sbench_ros.core.model import (
    ModelError,
    ModelMisconfiguredError,
    ModelOverflowError,
    ModelRequest,
    ModelUnreachableError,
)
from sbench_ros.core.tool import spec_of
from support.caching import cached
from support.chat_server import (
    DRIP,
    DROP,
    HANG,
    ChatServer,
    Raw,
    agent_at,
    call,
    completion,
    prompt_tokens,
    refusal,
    script,
    text_of,
    usage,
)

REQUEST = ModelRequest("planner", "Be brief.", ("Tidy up.",), (spec_of(Abort),))
ABORT = call("Abort", reason="no")
THOUGHT = {"content": "", "reasoning": "First the"}
CUT_OFF = completion(THOUGHT, "length", usage=usage(900, 512))


def body(status, /, **fields):
    return Raw(status, json.dumps(fields).encode())


def ask(server, request=REQUEST, **settings):
    return agent_at(server.url, **settings).model(0).complete(request)


CURABLE = [
    (Raw(200, b'{"choices": null}'), "no reply"),
    (Raw(200, b'{"choices": []}'), "no reply"),
    (completion(None), "no reply"),
    (Raw(200, b"<html>\xff"), "no reply"),
    (Raw(200, b'{"choi', {"Content-Length": "99"}), "no reply"),
    (Raw(200, b"not gzip", {"Content-Encoding": "gzip"}), "no reply"),
    (refusal(500, "Oops"), "Oops"),
    (refusal(500, "Context size has been exceeded."), "no reply"),
    (refusal(529, "Overloaded"), "Overloaded"),
    (DROP, "no reply"),
    (body(200, error={"message": "Upstream fell over", "code": 502}), "Upstream fell over"),
    (body(200, choices=[{"message": {"content": "I"}, "error": {"message": "Reset"}}]), "Reset"),
    (completion({"content": "I will"}, "error"), "finish reason error"),
    (completion({"content": "I will"}, "insufficient_system_resource"), "insufficient_system"),
    (completion({"content": None}, None), "the reply is empty"),
    (completion({"content": ""}, usage=usage(900, 0)), "the reply is empty"),
    (completion({"content": ""}, usage=usage(900, 0, total_tokens=1300)), "the reply is empty"),
    (completion({"content": ""}, usage=usage(0, 0)), "the reply is empty"),
    (completion({"content": "I will"}, None), "no finish reason"),
    (completion({"content": '{"name": "Ab'}, "tool_calls", usage=usage(900, 4096)), "max_tokens"),
    (
        completion(
            {"content": 'Maybe <tool_call>{"name": "Abort", "arguments": {"reason": ""}} but'},
            "length",
        ),
        "max_tokens",
    ),
    (refusal(502, "Bad gateway: failed to parse output from upstream"), "Bad gateway"),
    (refusal(503, "No replica with the requested context length"), "No replica"),
    (refusal(500, "CUDA out of memory. Try reducing the context size"), "CUDA"),
    (completion({"content": None}, "content_filter"), "content filter"),
    (completion(None, "PROHIBITED_CONTENT"), "content filter"),
    (
        body(
            200,
            choices=[{"message": {}, "finish_reason": "stop", "native_finish_reason": "SAFETY"}],
        ),
        "content filter",
    ),
    (CUT_OFF, r"its own max_tokens in 2 tries\. Set model\.max_tokens"),
    (completion(call("Abort"), "length"), "max_tokens"),
    (
        completion(
            {"reasoning": '<tool_call>{"name": "Abort", "arguments": {"reason": ""}}'}, "length"
        ),
        "max_tokens",
    ),
    (
        body(
            200, output=[], status="incomplete", incomplete_details={"reason": "max_output_tokens"}
        ),
        "max_tokens",
    ),
    (
        body(200, output=[], status="failed", error={"code": "server_error", "message": "Broke"}),
        "Broke",
    ),
]


@pytest.mark.parametrize(("fault", "words"), CURABLE)
def test_a_servers_fault_is_retried_and_is_never_stored(fault, words, tmp_path):
    with ChatServer(script(fault, fault, fault, ABORT)) as server:
        model = cached(agent_at(server.url, retries=1).model(0), tmp_path, "", 0)
        with pytest.raises(ModelError, match=words) as error:
            model.complete(REQUEST)
        assert error.type in (ModelError, ModelUnreachableError)
        assert not list(tmp_path.rglob("*.json"))
        assert model.complete(REQUEST).message == ABORT
    assert len(set(server.bodies)) == 1


def test_waits_grow():
    waits = []
    with ChatServer(script(*[refusal(503, "Loading")] * 3, ABORT)) as server:
        ask(server, retries=3, sleep=waits.append)
    assert 0 < waits[0] < waits[1] < waits[2]


@pytest.mark.parametrize("stall", [HANG, DRIP])
def test_a_silent_or_dripping_server_meets_the_deadline(stall):
    with (
        ChatServer(lambda body: stall) as server,
        pytest.raises(ModelUnreachableError, match=r"2 tries.*model.timeout_s.*no answer in 0.2 s"),
    ):
        ask(server, timeout_s=0.2, retries=1)


@pytest.mark.parametrize("finish", ["length", "content_filter", "error", None])
def test_a_whole_call_counts_however_generation_ended(finish):
    with ChatServer(script(completion(ABORT, finish))) as server:
        assert ask(server).message == ABORT


@pytest.mark.parametrize(
    "limit", [{"max_tokens": 512}, {"extra_body": {"max_completion_tokens": 512}}]
)
@pytest.mark.parametrize(
    "reply",
    [
        CUT_OFF,
        completion({"content": '<tool_call>{"name": "Ab'}, "tool_calls", usage=usage(900, 512)),
        refusal(
            400, "1 validation error for list[FunctionDefinition] Invalid JSON: EOF while parsing"
        ),
    ],
)
def test_the_users_own_limit_is_named_and_not_retried(reply, limit):
    with (
        ChatServer(script(reply)) as server,
        pytest.raises(ModelError, match=r"ran into model.max_tokens"),
    ):
        ask(server, **limit)


def asked_by_a_caller(server, **settings):
    calls = []
    reply = ToolCaller(agent_at(server.url, **settings).model(0), calls.append).ask(
        "planner", "", ["Go."], [Abort]
    )
    return reply, calls


@pytest.mark.parametrize(
    ("total", "listed", "settings"),
    [(5000, {"max_model_len": 5000}, {}), (5000, {}, {"context_window": 5000}), (4095, {}, {})],
)
def test_a_reply_that_fills_the_window_is_the_models_invalid_reply(total, listed, settings):
    ran_on = completion(THOUGHT, "length", usage=usage(901, total - 901))
    no_room = completion(THOUGHT, "length", usage=usage(total - 11, 11))
    with ChatServer(script(ran_on, no_room), listed=listed) as server:
        reply, [recorded] = asked_by_a_caller(server, **settings)
        assert (reply.call, recorded.problem) == (None, reply.remark)
        assert "end of your context window" in reply.remark
        with pytest.raises(ModelOverflowError):
            ask(server, **settings)


@pytest.mark.parametrize(
    "refused",
    [
        body(
            400,
            error={
                "message": "Bad call",
                "code": "tool_use_failed",
                "failed_generation": "context length",
            },
        ),
        body(
            400,
            error={
                "message": "Tool choice is required, but no tool was called",
                "code": "tool_use_failed",
            },
        ),
        refusal(
            400, "1 validation error for list[FunctionDefinition] Invalid JSON: EOF while parsing"
        ),
        refusal(500, "error parsing tool call: raw='{', err=unexpected end of JSON input"),
        refusal(500, "Failed to parse input at pos 12: <tool_call>{"),
        completion(None, "function_call_filter: MALFORMED_FUNCTION_CALL", usage=usage(50, 0)),
    ],
)
def test_a_refused_malformed_call_is_an_invalid_reply_that_the_cache_keeps(refused, tmp_path):
    with ChatServer(script(refused)) as server:
        reply, [recorded] = asked_by_a_caller(server)
        assert reply.call is None
        assert "could not read your tool call" in reply.remark
        assert recorded.details.was_refused == (not recorded.prompt_tokens)
    with ChatServer(script(refused)) as server:
        models = [cached(agent_at(server.url).model(0), tmp_path, "", 0) for _ in range(2)]
        first, second = (model.complete(REQUEST) for model in models)
    assert second == replace(first, cached=True)


def test_a_call_in_an_unknown_format_stops_the_run_and_names_the_parser():
    with (
        ChatServer(script({"content": "<|begin_tool|>Abort\nreason => no<|end_tool|>"})) as server,
        pytest.raises(ModelMisconfiguredError, match=r"--tool-call-parser.*<\|begin_tool\|>Abort"),
    ):
        ask(server)


PROVIDER = json.dumps({"error": {"message": "The maximum context length is 4096 tokens."}})


@pytest.mark.parametrize(
    ("refused", "quoted"),
    [
        (refusal(400, "request (9000 tokens) exceeds the available context size"), "9000 tokens"),
        (refusal(400, "max_tokens must be at least 1, got -1104."), "-1104"),
        (refusal(422, "`inputs` must have less than 4096 tokens. Given: 5200"), "5200"),
        (refusal(400, "The prompt length (5200) should not exceed max_num_tokens"), "5200"),
        (refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"), "210000"),
        (
            body(400, error={"message": "Provider returned error", "metadata": {"raw": PROVIDER}}),
            "is 4096",
        ),
        (
            body(200, error={"message": "Input exceeds the context window", "code": 400}),
            "Input exceeds",
        ),
        (
            Raw(400, b'[{"error": {"message": "The input token count (9) exceeds the maximum"}}]'),
            "input token",
        ),
    ],
)
def test_an_overflow_quotes_the_provider(refused, quoted):
    with ChatServer(script(refused)) as server, pytest.raises(ModelOverflowError, match=quoted):
        ask(server)


def test_an_overflow_that_only_the_servers_default_limit_makes_is_not_the_memorys():
    refused = refusal(422, "`inputs` tokens + `max_new_tokens` must be <= 8193")
    with (
        ChatServer(lambda body: ABORT if "max_tokens" in body else refused) as server,
        pytest.raises(ModelError, match=r"model.max_tokens") as error,
    ):
        ask(server)
    assert error.type is ModelError


@pytest.mark.parametrize(
    ("field", "words"),
    [
        (
            '"strict"',
            "1 validation error for FunctionDefinition\nstrict\n Extra inputs are not permitted",
        ),
        (
            '"tool_choice": "required"',
            "Invalid function calling config: mode ANY is not supported (tool_choice)",
        ),
    ],
)
def test_a_refusal_of_our_own_request_is_not_the_models_reply(field, words):
    with ChatServer(
        lambda body: refusal(400, words) if field in json.dumps(body) else ABORT
    ) as server:
        assert ask(server).message == ABORT


def test_an_overflow_that_only_the_users_limit_makes_is_not_the_memorys():
    def respond(body):
        return refusal(400, "maximum context length is 8192") if "max_tokens" in body else ABORT

    with (
        ChatServer(respond) as server,
        pytest.raises(ModelError, match=r"model.max_tokens") as error,
    ):
        ask(server, max_tokens=8000)
    assert error.type is ModelError


@pytest.mark.parametrize(
    ("refused", "advice"),
    [
        (refusal(400, "Stopped by the content management policy"), "content filter.*management"),
        (refusal(403, "Your input was flagged by moderation"), "content filter"),
        (refusal(400, "Something else"), "refused the request.*Something else"),
        (refusal(429, "Request too large on tokens per min"), "refused the request"),
    ],
)
def test_a_fault_of_one_request_does_not_condemn_the_settings(refused, advice):
    with ChatServer(script(refused)) as server, pytest.raises(ModelError, match=advice) as error:
        ask(server)
    assert error.type is ModelError


@pytest.mark.parametrize(
    ("headers", "words", "seconds"),
    [
        ({"Retry-After": "240"}, "", 240),
        ({"retry-after-ms": "7000"}, "", 7),
        (
            {
                "x-ratelimit-reset-tokens": "1m30s",
                "x-ratelimit-reset-requests": "9h",
                "x-ratelimit-remaining-requests": "5",
            },
            "",
            90,
        ),
        ({}, "Rate limit reached. Please try again in 2m3.5s. Visit", 123.5),
        ({}, "Please retry after 61 seconds.", 61),
        ({}, json.dumps({"details": [{"retryDelay": "34s"}]}), 34),
        ({}, "Try again in 1500ms", 1.5),
        ({"Retry-After": "soon"}, "", 0.5),
        ({"Retry-After": "nan"}, "", 0.5),
        ({"Retry-After": "-5"}, "", 0.5),
    ],
)
def test_a_rate_limit_is_waited_out_as_asked_and_uses_up_no_retry(headers, words, seconds):
    waits = []
    with ChatServer(script(refusal(429, words, headers), ABORT)) as server:
        ask(server, retries=0, sleep=waits.append)
    assert waits == [pytest.approx(seconds, abs=0.13)]


def test_a_moment_is_waited_for():
    waits, then = [], time.time() + 500
    limits = [
        {"Retry-After": formatdate(then, usegmt=True)},
        {"X-RateLimit-Reset": f"{then * 1000:.0f}"},
    ]
    for headers in limits:
        with ChatServer(script(refusal(429, "", headers), ABORT)) as server:
            ask(server, sleep=waits.append)
    assert [300 < wait <= 500 for wait in waits] == [True, True]


@pytest.mark.parametrize(("headers", "least_s"), [({}, 800), ({"Retry-After": "86400"}, 0)])
def test_a_rate_limit_that_lasts_ends_the_request(headers, least_s):
    waits = []
    with (
        ChatServer(lambda body: refusal(429, "Daily quota", headers)) as server,
        pytest.raises(ModelUnreachableError, match=r"rate_limit_wait_s.*Daily quota"),
    ):
        ask(server, sleep=waits.append)
    assert least_s <= sum(waits) <= 900


def test_one_workers_rate_limit_makes_another_wait(monkeypatch, tmp_path):
    monkeypatch.setenv("SBENCH_PAUSES", str(tmp_path / "pauses"))
    waits = []
    with ChatServer(script(refusal(429, "", {"Retry-After": "300"}), ABORT, ABORT)) as server:
        ask(server, sleep=lambda seconds: None)
        ask(server, sleep=waits.append)
    assert len(waits) == 1
    assert 200 < waits[0] <= 300


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (usage(900, 30, total_tokens=1830), (900, 930, 0)),
        (
            usage(900, 930, total_tokens=1830, completion_tokens_details={"reasoning_tokens": 900}),
            (900, 930, 0),
        ),
        (usage(900, 30, completion_tokens_details={"reasoning_tokens": 900}), (900, 930, 0)),
        (usage(900, 30, prompt_tokens_details={"cached_tokens": 800}), (900, 30, 800)),
        (usage(900, 30, prompt_cache_hit_tokens=800), (900, 30, 800)),
        (usage(100, 30, cache_read_input_tokens=800), (900, 30, 800)),
        (
            {
                "input_tokens": 900,
                "output_tokens": 30,
                "input_tokens_details": {"cached_tokens": 8},
            },
            (900, 30, 8),
        ),
        (usage(None, "many", total_tokens=-1), (0, 0, 0)),
    ],
)
def test_thinking_and_cached_tokens_are_counted(counts, expected):
    with ChatServer(script(completion(ABORT, usage=counts))) as server:
        reply = ask(server)
    assert (reply.prompt_tokens, reply.completion_tokens, reply.details.cached_tokens) == expected


def test_tries_that_were_not_used_are_recorded_as_paid_for():
    with ChatServer(script(CUT_OFF, ABORT, CUT_OFF, CUT_OFF)) as server:
        calls = []
        caller = ToolCaller(agent_at(server.url).model(0), calls.append)
        caller.ask("planner", "", ["Go."], [Abort])
        with pytest.raises(ModelError):
            caller.ask("planner", "", ["Go."], [Abort])
    assert calls[0].details.discarded_completion_tokens == 512
    assert (calls[1].prompt_tokens, calls[1].completion_tokens) == (1800, 1024)


def growing_prompts(seed):
    rng, notes = random.Random(seed), []
    for step in range(60):
        notes.append(
            f"[t={step}] The {rng.choice(['red mug', 'pen'])} o{rng.getrandbits(24):06x} is on the desk in the study."
        )
        yield replace(REQUEST, parts=tuple(notes))


@pytest.mark.parametrize("window", [300, 512, 700, 1024])
def test_a_prompt_that_is_cut_to_a_window_is_noticed_within_a_few_lines(window):
    def respond(body):
        return completion(ABORT, usage=usage(min(window, prompt_tokens(body)), 9))

    with ChatServer(respond) as server:
        model = agent_at(server.url).model(0)
        with pytest.raises(ModelError, match=r"truncated the prompt.*OLLAMA_CONTEXT_LENGTH"):
            list(map(model.complete, growing_prompts(window)))
    assert window - 5 <= prompt_tokens(json.loads(server.bodies[-2])) < window + 60


@pytest.mark.parametrize("share", [0.34, 0.6])
def test_a_cut_is_noticed_in_the_first_prompt(share):
    def respond(body):
        tokens = len(re.findall(r"\w{1,4}|\S", text_of(body)))
        return completion(ABORT, usage=usage(int(share * tokens), 9))

    with ChatServer(respond) as server, pytest.raises(ModelError, match="truncated the prompt"):
        ask(server, list(growing_prompts(0))[-1])


@pytest.mark.parametrize(
    "count",
    [prompt_tokens, lambda body: len(text_of(body).split()), lambda body: 10, lambda body: 0],
    ids=["usual", "a coarse tokenizer", "a placeholder", "none"],
)
def test_a_server_that_reads_all_is_cleared_with_few_extra_requests(count):
    with ChatServer(lambda body: completion(ABORT, usage=usage(count(body), 9))) as server:
        model = agent_at(server.url).model(0)
        assert all(model.complete(request).message == ABORT for request in growing_prompts(1))
    assert len(server.bodies) <= 66
