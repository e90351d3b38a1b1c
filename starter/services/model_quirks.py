"""What Ollama gets wrong when it makes a model, and how that is put right."""

import json
import mmap
import struct
from pathlib import Path
from typing import Any

_GGUF_HEADER_BYTES = 32_000_000
_CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n%s{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n%s"
)
# How the models' own templates turn thinking off, by a mark that shows in each: what opens the
# system message, and what opens the reply. On a CPU, thinking takes minutes a call.
_WITHOUT_THINKING = {
    "Reasoning Mode": (  # SmolLM3
        '{{ if eq .Role "system" }}## Metadata\n\nReasoning Mode: /no_think\n\n'
        "## Custom Instructions\n\n{{ end }}",
        "<think>\n\n</think>\n",
    ),
    "enable_thinking": ("", "<think>\n\n</think>\n\n"),  # Qwen3
}
_WORD_RULE = b"tokenizer.ggml.pre\x08\0\0\0" + struct.pack("<Q", 7)
# "jina-es" is one of llama.cpp's names for GPT-2's rule. It overwrites "default" byte for byte.
_NO_RULE, _GPT2_RULE = _WORD_RULE + b"default", _WORD_RULE + b"jina-es"


def chat_format(files: list[Path]) -> dict[str, Any]:
    """The template for a ChatML model. Ollama guesses templates, and misses most of these."""
    original = "".join(map(_chat_template, files))
    if "<|im_start|>" not in original or "<|im_sep|>" in original:
        return {}
    openings = (each for mark, each in _WITHOUT_THINKING.items() if mark in original)
    return {
        "template": _CHATML % next(openings, ("", "")),
        "parameters": {"stop": ["<|im_start|>", "<|im_end|>"]},
    }


def is_smollm3(files: list[Path]) -> bool:
    configs = (json.loads(file.read_bytes()) for file in files if file.name == "config.json")
    return any(config.get("model_type") == "smollm3" for config in configs)


def splits_words_like_gpt2(files: list[Path]) -> bool:
    """Ollama knows a tokenizer only by its `Split` steps, and has a wrong rule for one with none.

    SmolLM2 then reads "Lincoln's" in pieces that it never saw in training, and writes "Lincoln' s".
    """
    for file in files:
        if file.name == "tokenizer.json":
            whole = json.loads(file.read_bytes()).get("pre_tokenizer") or {}
            steps = {step.get("type"): step for step in whole.get("pretokenizers", [whole])}
            return (
                "Split" not in steps
                and "ByteLevel" in steps
                and bool(steps["ByteLevel"].get("use_regex", True))
            )
    return False


def name_gpt2_rule(gguf: Path) -> None:
    with gguf.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        if (at := content.find(_NO_RULE, 0, _GGUF_HEADER_BYTES)) >= 0:
            content[at : at + len(_NO_RULE)] = _GPT2_RULE


def _chat_template(file: Path) -> str:
    if file.name == "chat_template.jinja":
        return file.read_text(encoding="utf-8")
    if file.name == "tokenizer_config.json":
        return str(json.loads(file.read_bytes()).get("chat_template", ""))
    if file.suffix == ".gguf":
        with file.open("rb") as content:
            # The key is followed by its type (8 is a string), the string's length and its bytes.
            value = content.read(_GGUF_HEADER_BYTES).partition(b"tokenizer.chat_template\x08\0\0\0")
        if value[2]:
            (length,) = struct.unpack_from("<Q", value[2])
            return value[2][8 : 8 + length].decode(errors="replace")
    return ""
