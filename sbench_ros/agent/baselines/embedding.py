"""The `embedding` agent: the reference agent, with sentence embeddings for its lexicon.

An object goes where the robot put the remembered object whose kind is nearest in meaning.
"""

import os
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.baselines.reference.habits import Understand
from sbench_ros.agent.baselines.reference.language import Destination
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedMemory
from sbench_ros.agent.baselines.reference.rules import RuleModel
from sbench_ros.core.model import Model, ModelMisconfiguredError

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model.onnx")
_MOST_TOKENS = 256


class EmbeddingAgent(ReferenceAgent):
    def check(self) -> None:
        """Fetch the model before the graph starts, so that every node finds it in the cache."""
        _encoder()

    def model(self, repeat: int) -> Model:
        return RuleModel(self.rng(repeat), habit=beside_nearest)


def beside_nearest(
    thing: ObjectFact, memory: ParsedMemory, understand: Understand
) -> Destination | None:
    """Where the most similar object was last put. Of equally similar ones, the latest wins."""
    placings = [fact for fact in memory.facts if fact.verb == "put" and fact.id != thing.id]
    last = {fact.id: fact for fact in placings}
    neighbours = [fact for fact in reversed(placings) if last[fact.id] is fact]
    nearest = max(
        neighbours, key=lambda f: float(_embed(f.kind) @ _embed(thing.kind)), default=None
    )
    return Destination(nearest.under, near=nearest.room) if nearest else None


@cache
def _embed(kind: str) -> NDArray[np.float32]:
    return _encoder().encode(kind)


class _SentenceEncoder:
    def __init__(self) -> None:
        # The libraries read these when they are imported.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            vocabulary, weights = map(_fetch, _FILES)
        except ImportError as error:
            raise ModelMisconfiguredError(
                f"the embedding agent needs its extra ({error}): "
                "pip install 'sbench_ros[embedding]', or in a checkout, make setup"
            ) from None

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._tokenizer = Tokenizer.from_file(vocabulary)
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a narrower base class.
            raise ModelMisconfiguredError(
                f"{MODEL} cannot be loaded: {_first_line(error)}. Delete its folder, which holds "
                f"{vocabulary}, and run again to download it afresh."
            ) from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def encode(self, text: str) -> NDArray[np.float32]:
        """Embed a text as its normalised token mean. Unbatched, so none affects another."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean = self._session.run(["last_hidden_state"], inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


_encoder = cache(_SentenceEncoder)


def _fetch(name: str) -> str:
    """A model file's path. The cache comes first, as a download always contacts the hub."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL, name), str):
        return cached
    try:
        return str(hf_hub_download(MODEL, name))
    except Exception as error:  # Which ones depends on the release and its HTTP client.
        raise ModelMisconfiguredError(
            f"{MODEL} (90 MB) is not in the Hugging Face cache, and cannot be downloaded. Run "
            "once with a network and without HF_HUB_OFFLINE, or set HF_HOME to a copy of a cache "
            f"that has it. The cause: {_first_line(error)}"
        ) from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
