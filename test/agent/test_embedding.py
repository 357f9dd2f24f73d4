import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from sbench_ros.agent.baselines.embedding import EmbeddingAgent, beside_nearest
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedMemory
from sbench_ros.memory.embedder import MODEL
from support.episodes import small, write
from support.offline import offline_environment
from support.runs import rows_of, sbench

SCENARIOS = Path(__file__).parents[3] / "shared/data/tidybot/scenarios.yml"


@pytest.fixture(scope="module")
def model():
    """Downloaded the first time, as for a user."""
    EmbeddingAgent({}, 0).check()


def fact(kind, under, verb="put", id=None):
    return ObjectFact(id or f"o{kind}", "gray", kind, verb, "on", under, f"r{under}", "kitchen")


def home(kind, *facts):
    found = beside_nearest(ObjectFact("onew", "gray", kind), ParsedMemory(False, list(facts)), None)
    return found and found.kind


def test_an_object_goes_where_its_nearest_neighbour_was_put(model):
    done = [fact("sneakers", "rack"), fact("mango", "bowl")]
    assert [home(kind, *done) for kind in ("boots", "papaya")] == ["rack", "bowl"]


def test_what_was_only_seen_or_picked_up_is_no_example(model):
    seen = [fact("boots", "pile", "saw"), fact("boots", "pile", "picked up")]
    assert home("boots", *seen) is None
    assert home("boots", fact("mango", "bowl"), *seen) == "bowl"


def test_the_latest_of_equal_neighbours_counts(model):
    first, second = fact("boots", "rack", id="o1"), fact("boots", "mat", id="o2")
    assert home("shoes", first, second) == "mat"
    assert home("shoes", first, second, fact("boots", "shelf", id="o1")) == "shelf"


def test_a_cached_model_is_used_without_any_network(model, tmp_path):
    log = tmp_path / "attempts.log"
    flags = ["--agent", "embedding", "--arms", "notes", "--out", tmp_path / "run"]
    suite = write(tmp_path / "suite", small())
    sbench("run", suite, *flags, env=os.environ | offline_environment(log))
    assert [row["success"] for row in rows_of(tmp_path / "run")] == [True]
    assert log.read_text() == ""


def refusal(tmp_path, **variables):
    flags = ["--agent", "embedding", "--out", tmp_path / "run"]
    suite = write(tmp_path / "suite", small())
    return sbench("run", suite, *flags, env=os.environ | variables, expect=2).stderr


def test_a_missing_extra_is_named_with_its_remedy(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('No module named onnxruntime')")
    assert "pip install 'sbench_ros[embedding]'" in refusal(tmp_path, PYTHONPATH=str(tmp_path))


def test_telemetry_is_off_before_the_libraries_load(tmp_path):
    names = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
    stub = f"import os; raise ImportError([os.environ[name] for name in {names}])"
    (tmp_path / "onnxruntime.py").write_text(stub)
    assert "['1', '1']" in refusal(tmp_path, PYTHONPATH=str(tmp_path), **dict.fromkeys(names, "0"))


def test_a_model_that_cannot_be_had_is_named_with_its_remedy(tmp_path):
    message = refusal(tmp_path, HF_HUB_CACHE=str(tmp_path / "cache"), HF_HUB_OFFLINE="1")
    assert MODEL in message
    assert "Run once with a network" in message


def test_a_damaged_model_is_named_with_its_remedy(tmp_path):
    folder = tmp_path / "cache" / f"models--{MODEL.replace('/', '--')}"
    for name in ("refs/main", "snapshots/0/tokenizer.json", "snapshots/0/onnx/model.onnx"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("0")
    message = refusal(tmp_path, HF_HUB_CACHE=str(tmp_path / "cache"), HF_HUB_OFFLINE="1")
    assert "Delete its folder" in message
    assert str(folder) in message


def test_building_the_agent_imports_none_of_the_extra():
    code = "import sys, sbench_ros.agent.baselines.embedding as e; e.EmbeddingAgent({}, 0).model(0); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnxruntime", "tokenizers", "huggingface_hub"} & set(modules)


def computed_directly(scenarios):
    """By scenario and query: the receptacle of the nearest seen object, and the right one."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json", local_files_only=True))
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    weights = hf_hub_download(MODEL, "onnx/model.onnx", local_files_only=True)
    session = onnxruntime.InferenceSession(weights, options)

    def embed(placements):
        batch = tokenizer.encode_batch([name for name, _ in placements])
        ids, mask = np.array([e.ids for e in batch]), np.array([e.attention_mask for e in batch])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    answers = {}
    for number, scenario in enumerate(scenarios, 1):
        seen, unseen = scenario["seen_placements"], scenario["unseen_placements"]
        for index, nearest in enumerate((embed(unseen) @ embed(seen).T).argmax(axis=1)):
            answers[number, index + 1] = seen[nearest][1], unseen[index][1]
    return answers


@pytest.mark.soak
@pytest.mark.skipif(not SCENARIOS.exists(), reason="no ../shared/data/tidybot/ beside the checkout")
def test_on_tidybot_the_graph_agrees_with_the_direct_computation(model, tmp_path):
    sbench("import", "tidybot", SCENARIOS, "--out", tmp_path / "suite")
    flags = ["--agent", "embedding", "--arms", "notes", "--out", tmp_path / "run"]
    sbench("run", tmp_path / "suite", *flags)

    rows = {
        (int(row["episode"].split("-")[1]), int(row["query"].split("-")[0])): row
        for row in rows_of(tmp_path / "run")
    }
    direct = computed_directly(yaml.safe_load(SCENARIOS.read_text("utf-8")))
    assert rows.keys() == direct.keys()
    for key, (chosen, right) in direct.items():
        assert rows[key]["success"] == rows[key]["object_match"] == (chosen == right), key
        assert chosen == right or f"is at: {chosen} in " in rows[key]["faults"][0], key
    assert len(rows) == 160
    assert sum(row["success"] for row in rows.values()) == pytest.approx(130, abs=2)
    assert all(row["text_only"] and row["twin"] is None for row in rows.values())
