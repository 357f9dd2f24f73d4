"""The dry run's estimate beside real runs. `pytest -m soak -rP` on this file prints the errors."""

import json
import os

import pytest
import yaml

from sbench_ros.runner.estimate import estimate
from sbench_ros.runner.planning import make_plan
from sbench_ros.storage.run_folder import RunFolder
from support.chat_server import ChatServer, Raw, text_of
from support.episodes import query, small, write
from support.llama import MODEL, llama_server
from support.rules_server import by_rules
from support.runs import sbench

pytestmark = pytest.mark.soak


def compare(folder, model, **settings):
    """By role, the estimate and what was spent."""
    settings |= {"agent": "openai", "model": model | {"images": False}}
    settings["prices"] = {model["name"]: {"prompt": 1, "completion": 4}}
    (file := folder / "settings.yaml").write_text(yaml.safe_dump(settings))
    likely = estimate(make_plan(file, folder / "out")).likely
    sbench("run", "--config", file, "--out", folder / "out")
    spent = RunFolder(make_plan(file, folder / "out")).spending.cost
    for role in spent:
        print(f"{role}\n  estimate: {likely[role]}\n  run:      {spent[role]}")
    return [(likely[role], spent[role]) for role in spent]


@pytest.fixture
def model():
    """A server that acts as the rules do, and counts real tokens."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))

    def respond(body):
        message = by_rules(body)
        call = message["tool_calls"][0]["function"]
        texts = {
            "prompt_tokens": text_of(body) + json.dumps(body["tools"]),
            "completion_tokens": f'{{"name": "{call["name"]}", "arguments": {call["arguments"]}}}',
        }
        usage = {name: len(tokenizer.encode(text).ids) for name, text in texts.items()}
        return Raw(200, json.dumps({"choices": [{"message": message}], "usage": usage}).encode())

    with ChatServer(respond) as server:
        yield {"name": "test-model", "base_url": server.url}


@pytest.mark.parametrize("planner", ["stepwise", "ledger"])
def test_short_episodes_are_estimated(tmp_path, model, planner):
    for likely, spent in compare(tmp_path, model, episodes="smoke", arms="notes", planner=planner):
        assert likely.calls == pytest.approx(spent.calls, rel=0.1)
        assert likely.usd == pytest.approx(spent.usd, rel=0.35)


def test_each_arms_tokens_for_a_week_are_estimated(tmp_path, model):
    settings = {"episodes": "life-week", "limit": 1, "memory_budget": 8000}
    pairs = []
    for arm in ("history", "retrieval", "notes"):
        (folder := tmp_path / arm).mkdir()
        pairs += compare(folder, model, arms=arm, **settings)
    for likely, spent in pairs:
        tokens = [cost.prompt_tokens + cost.completion_tokens for cost in (likely, spent)]
        assert tokens[0] == pytest.approx(tokens[1], rel=0.25)


@pytest.mark.model
def test_with_a_real_model(tmp_path):
    suite = write(tmp_path / "suite", small(context=[], queries=[query(budget=2)]))
    with llama_server() as server:
        model = {"name": server.model, "base_url": server.url, "system_role": False}
        model |= {"max_tokens": 64, "timeout_s": 300}
        pairs = compare(tmp_path, model, episodes=str(suite), arms="blind")
    for likely, spent in pairs:
        a_call = spent.prompt_tokens / spent.calls
        assert likely.prompt_tokens / likely.calls == pytest.approx(a_call, rel=0.6)
