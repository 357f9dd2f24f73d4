"""The sentence embedder that arms are given. It runs on this machine, and costs nothing."""

import os
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from sbench_ros.core.model import ModelMisconfiguredError

if TYPE_CHECKING:  # NumPy is slow to import, and most arms embed nothing.
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384

_FILES = ("tokenizer.json", "onnx/model.onnx")
_MOST_TOKENS = 256
_MOST_KEPT = 8192


def embed(texts: Sequence[str]) -> "Vectors":
    """One row of unit length for each text. The first call may download the model."""
    import numpy as np

    if isinstance(texts, str):
        raise TypeError("embed takes a list of texts")
    encoder = _encoder()
    return np.array([encoder.encode(text) for text in texts], np.float32).reshape(-1, DIMENSIONS)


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
                f"embeddings need their extra ({error}): "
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
        self.encode = lru_cache(_MOST_KEPT)(self._encode)  # Arms and twins embed the same steps.

    def _encode(self, text: str) -> "Vectors":
        """Embed a text as its normalised token mean. Unbatched, so none affects another."""
        import numpy as np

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
