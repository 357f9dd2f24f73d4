"""Convert SmolVLM's safetensors to llama.cpp's GGUF, without torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def write_language_model(source: Path, target: Path) -> None:
    """Write the text half of the checkpoint in `source`."""
    config = _read(source / "config.json")["text_config"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    _add_tokenizer(writer, source, config["vocab_size"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in _tensors(source, vision=False):
        tensor = stored
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where transformers pairs a head's two halves.
            halves = tensor.reshape(count, 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        _add_tensor(writer, names.get_name(name.replace("text_model.", ""), (".weight",)), tensor)
    _finish(writer)


def write_projector(source: Path, target: Path, shrink: int) -> None:
    """Write the vision half, with each side of its input divided by `shrink` (1, 2 or 4)."""
    model = _read(source / "config.json")
    config = model["vision_config"]
    writer = gguf.GGUFWriter(target, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(model["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(model["scale_factor"])
    writer.add_vision_image_size(config["image_size"] // shrink)
    # With both sizes equal, llama.cpp scales a picture down and does not cut it into slices.
    writer.add_vision_preproc_image_size(config["image_size"] // shrink)
    writer.add_vision_patch_size(config["patch_size"])
    writer.add_vision_embedding_length(config["hidden_size"])
    writer.add_vision_feed_forward_length(config["intermediate_size"])
    writer.add_vision_block_count(config["num_hidden_layers"])
    writer.add_vision_head_count(config["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(config["layer_norm_eps"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)

    side = config["image_size"] // config["patch_size"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, config["num_hidden_layers"])
    for name, stored in _tensors(source, vision=True):
        tensor = stored
        if "position_embedding" in name:
            tensor = tensor.reshape(side, side, -1)[::shrink, ::shrink].reshape(-1, tensor.shape[1])
        _add_tensor(writer, names.get_name(name, (".weight", ".bias")), tensor)
    _finish(writer)


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, size: int) -> None:
    tokenizer = _read(source / "tokenizer.json")
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {index: token for token, index in tokenizer["model"]["vocab"].items()} | added
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens[index] for index in range(size)])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if i in added else gguf.TokenType.NORMAL for i in range(size)]
    )
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def _tensors(source: Path, *, vision: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Read one half's tensors as float32. The safetensors library needs torch for bfloat16."""
    raw = np.memmap(source / "model.safetensors", np.uint8, "r")
    data_start = 8 + int(raw[:8].view("<u8")[0])
    for name, entry in json.loads(bytes(raw[8:data_start])).items():
        if name == "__metadata__" or vision != ("vision_model" in name or "connector" in name):
            continue
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, and only BF16 is converted")
        start, end = entry["data_offsets"]
        upper_halves = np.array(raw[data_start + start : data_start + end]).view("<u2")
        yield name, (upper_halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def _add_tensor(writer: gguf.GGUFWriter, name: str, tensor: np.ndarray) -> None:
    if tensor.ndim != 2 or "position" in name:
        writer.add_tensor(name, tensor)
    else:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)


def _finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
