"""Whole runs with default settings, against servers that think, fail, or have a small window."""

import itertools
import json
import random
import re
from collections import Counter

import pytest

from support.chat_server import (
    DRIP,
    DROP,
    ChatServer,
    Raw,
    call,
    completion,
    prompt_tokens,
    refusal,
    usage,
)
from support.episodes import query, small, write
from support.ordeals import steady
from support.rules_server import by_rules
from support.runs import rows_of, sbench, served_by

THINKING = 3000
CUT_CALL = {"role": "assistant", "content": '<tool_call>{"name": "Exec'}
CURABLE = {
    "429": refusal(429, "Slow down.", {"Retry-After": "0"}),
    "429 in 200": Raw(200, b'{"error": {"code": 429, "message": "Retry in 0.1s."}}'),
    "500": refusal(500, "It broke."),
    "error in 200": Raw(200, b'{"error": {"code": 502, "message": "Upstream failed."}}'),
    "finish error": completion(CUT_CALL, "error", usage=usage(500, 9)),
    "cut off": completion(CUT_CALL, "length", usage=usage(500, 256)),
    "filtered": completion({"role": "assistant"}, "content_filter", usage=usage(500, 3)),
    "empty": completion({"role": "assistant", "content": ""}, None),
    "no choices": Raw(200, b'{"choices": []}'),
    "half a body": Raw(200, b'{"choices": [{"mess', {"Content-Length": "999"}),
    "dropped": DROP,
    "dripping": DRIP,
}


def run(server, folder, *flags, expect=0):
    """Only the model and its address are given."""
    suite = write(folder / "suite", small(queries=[query(), query(id="again", say="Tidy this.")]))
    model = ["--agent", "openai", "--model", "test-model", "--base-url", server.url]
    return sbench("run", suite, *model, *flags, "--out", folder / "out", expect=expect)


def without_usage(out):
    return [{k: v for k, v in row.items() if "usage" not in k} for row in steady(out)]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    with ChatServer(by_rules) as server:
        run(server, folder, "--arms", "notes", "--perception", "detector")
    assert [row["success"] for row in rows_of(folder / "out")] == [True, True]
    return folder / "out"


def test_a_model_that_thinks_first_scores_the_same_and_is_billed_for_it(clean, tmp_path):
    def think(body):
        asked = prompt_tokens(body)
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
        if limit and limit <= THINKING:
            thought = {"role": "assistant", "content": None, "reasoning": "Hmm."}
            return completion(thought, "length", usage=usage(asked, limit))
        counts = usage(asked, 30, total_tokens=asked + 30 + THINKING)
        build = f"build-{len(server.bodies) > 8}"
        return completion(by_rules(body), usage=counts, model="thinker", system_fingerprint=build)

    with ChatServer(think) as server:
        done = run(server, tmp_path, "--arms", "notes", "--perception", "detector")
    assert without_usage(tmp_path / "out") == without_usage(clean)
    used = rows_of(tmp_path / "out")[0]["usage"]["planner"]
    assert used["completion_tokens"] == used["calls"] * (30 + THINKING)
    assert "Answered by: thinker" in done.stdout
    assert re.search(r"Who answered the \w+ changed during the run: .*build-", done.stdout)


def test_a_server_with_only_the_responses_api_gives_the_same_rows(clean, tmp_path):
    with ChatServer(by_rules, responses=True) as server:
        run(server, tmp_path, "--arms", "notes", "--perception", "detector")
    assert steady(tmp_path / "out") == steady(clean)


@pytest.mark.parametrize(
    "repeats", [pytest.param(1, id="once"), pytest.param(10, id="often", marks=pytest.mark.soak)]
)
def test_faults_that_a_retry_can_cure_change_no_row(clean, tmp_path, repeats):
    """One run meets each kind once. The long one fails a fifth of its requests, at random."""
    rng, kinds, met = random.Random(3), itertools.cycle(CURABLE), Counter()

    def respond(body):
        if rng.random() < 0.2 if repeats > 1 else len(server.bodies) % 2:
            met[kind := next(kinds)] += 1
            return CURABLE[kind]
        return by_rules(body)

    (config := tmp_path / "settings.yaml").write_text("model: {timeout_s: 2}")
    flags = ["--arms", "notes", "--perception", "detector", "--repeats", repeats]
    with ChatServer(respond) as server:
        run(server, tmp_path, *flags, "--config", config)
    print(f"{len(server.bodies)} requests; faults: {dict(met)}")
    assert met.keys() == CURABLE.keys()
    if repeats > 1:
        with ChatServer(by_rules) as server:
            run(server, tmp_path / "clean", *flags)
        clean = tmp_path / "clean/out"
    assert steady(tmp_path / "out") == steady(clean)


def test_a_memory_that_does_not_fit_fails_its_arm_and_stays_in_the_denominator(tmp_path):
    """The planner's prompt outgrows the window in one episode, and the writer's in the other."""

    def respond(body):
        if prompt_tokens(body) > 3000:
            return refusal(400, "This model's maximum context length is 3000 tokens.")
        if "MemoryWrite" in json.dumps(body["tools"]):
            return call("MemoryWrite", notes=[f"{n} " + "word " * 100 for n in range(30)])
        return call("Done")

    one_step = small(id="planner", context=[{"say": "Put the food on the desk."}])
    suite = write(tmp_path / "suite", one_step, small(id="writer"))
    with ChatServer(respond) as server:
        flags = served_by(server, tmp_path, images=False)
        done = sbench("run", suite, *flags, "--arms", "blind,notes", "--out", tmp_path / "out")
    rows = rows_of(tmp_path / "out")
    assert [(row["status"], row["success"]) for row in rows] == [("scored", False)] * 4
    assert [row["cause"] == "overflow" for row in rows] == [False, True] * 2
    assert "notes: 2 of 2 rows failed by overflow" in done.stdout
    assert "overflow" in (tmp_path / "out/report.html").read_text()
    sbench("replay", tmp_path / "out", "--verify", "--no-simulation")


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ([], "the agent takes no images"),
        (["--agent", "openai", "--model", "m", "--planner", "ledger"], "planner reads only text"),
    ],
)
def test_an_arm_whose_pictures_would_never_be_shown_is_refused(tmp_path, flags, why):
    refused = sbench("run", "--arms", "frames", *flags, "--out", tmp_path / "out", expect=2)
    assert why in refused.stderr
    assert not (tmp_path / "out").exists()


def test_beside_other_arms_it_gets_no_score(tmp_path):
    suite, out = write(tmp_path / "suite", small()), tmp_path / "out"
    done = sbench("run", suite, "--arms", "frames,notes", "--out", out, expect=1)
    assert [(row["arm"], row["success"]) for row in rows_of(out)] == [
        ("frames", None),
        ("notes", True),
    ]
    assert "frames is not run. The arm's pictures would never be shown" in done.stdout
