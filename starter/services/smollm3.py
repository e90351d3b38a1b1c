"""Makes a 4-bit GGUF of SmolLM3 from its safetensors. Ollama runs it, but cannot convert it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

_Packing = gguf.GGMLQuantizationType


def convert(folder: Path) -> Path:
    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    converted = folder / "converted.gguf"
    converted.unlink(missing_ok=True)  # An interrupted run may have linked it into the store.
    writer = gguf.GGUFWriter(converted, "smollm3")
    _describe(writer, config)
    _add_vocabulary(writer, folder, config["vocab_size"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for name, weights in _tensors(folder):
        if count := heads.get(name.split(".")[-2]):
            # GGUF rotates neighbouring pairs of a head's rows, where the original rotates halves.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        packing = _Packing.Q8_0 if "embed" in name else _Packing.Q4_0
        packing = _Packing.F32 if weights.ndim == 1 else packing
        writer.add_tensor(
            names.get_name(name, try_suffixes=(".weight",)) or name,
            gguf.quants.quantize(weights, packing),
            raw_dtype=packing,
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return converted


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    words = {number: word for word, number in tokenizer["model"]["vocab"].items()} | added
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list([words.get(number, f"[PAD{number}]") for number in range(size)])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in added else gguf.TokenType.NORMAL for n in range(size)]
    )
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer)


def _tensors(folder: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Read by hand, since the safetensors library gives NumPy no bfloat16."""
    for file in sorted(folder.glob("model*.safetensors")):
        raw = np.memmap(file, np.uint8, "r")
        start = 8 + int(raw[:8].view("<u8")[0])
        for name, entry in json.loads(raw[8:start].tobytes()).items():
            if name != "__metadata__":
                first, last = (start + offset for offset in entry["data_offsets"])
                widened = raw[first:last].view("<u2").astype("<u4") << 16
                yield name, widened.view(np.float32).reshape(entry["shape"])
