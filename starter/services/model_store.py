"""Turns a Hugging Face repository into an Ollama model, once, in the cache that homes share."""

import hashlib
import json
import math
import os
import shutil
import struct
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from masthead import folders, local_models
from masthead.errors import InputError, MastheadError
from masthead.local_models import Say, served_name

# The download, its 16-bit conversion and the 4-bit result are on disk together for a moment.
_ROOM_FOR_CONVERSION = 2.4
_GGUF_HEADER_BYTES = 32_000_000
_CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
# How Qwen3's own template turns thinking off. On a CPU, thinking takes minutes a call.
_NO_THINKING = "<think>\n\n</think>\n\n"


class ModelStore:
    def __init__(self, environment: Mapping[str, str], say: Say) -> None:
        self._environment = environment
        self._say = say
        self._cache = folders.cache(environment)
        self.folder = self._cache / "ollama"

    def ensure(self, repo: str, server: str) -> None:
        """Have the Ollama at `server` make the model, unless it is in the store."""
        receipt = local_models.receipt(repo, self._cache)
        threads = usable_cores()
        if receipt.exists() and receipt.read_text() == str(threads):
            return

        from filelock import FileLock

        with FileLock(self.folder / "lock"):
            if not receipt.exists():
                self._make(repo, server)
            # Ollama would count the host's cores, and spinning threads crawl on fewer.
            tuning = {"from": served_name(repo), "parameters": {"num_thread": threads}}
            _ask(server, "create", repo, tuning)
            folders.private(receipt.parent)
            receipt.write_text(str(threads))

    def _make(self, repo: str, server: str) -> None:
        sizes = local_models.file_sizes(repo, self._environment)
        converting = any(name.endswith(".safetensors") for name in sizes)
        size = sum(sizes.values())
        needed = size * (_ROOM_FOR_CONVERSION if converting else 1)
        if shutil.disk_usage(self.folder).free < needed:
            raise InputError(
                f"{repo} needs {needed / 1e9:.1f} GB of free space in {self._cache}. "
                "Make room, or set MASTHEAD_CACHE to a folder on another disk."
            )
        self._say(f"Downloading the local model {repo} ({size / 1e9:.1f} GB, only this once)")
        downloads = self.folder / "downloads" / local_models.receipt(repo, self._cache).name
        local_models.download(repo, sizes, downloads, self._environment, self._say)

        files = [downloads / name for name in sizes]
        self._say(f"Converting {repo} to 4 bits (a few minutes)" if converting else "Checking it")
        try:
            recipe = {"files": {file.name: self._add_blob(file) for file in files}}
            quantisation = {"quantize": "q4_K_M"} if converting else {}
            _ask(server, "create", repo, {**recipe, **quantisation, **chat_format(files)})
            _require_chat_format(server, repo)
            shutil.rmtree(downloads)
        finally:
            self._prune()

    def _add_blob(self, file: Path) -> str:
        """A hard link, where an upload through the API would copy gigabytes."""
        with file.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        blob = folders.private(self.folder / "blobs") / f"sha256-{digest}"
        with suppress(FileExistsError):
            blob.hardlink_to(file)
        return f"sha256:{digest}"

    def _prune(self) -> None:
        """Delete the weights as downloaded, and whatever an interrupted conversion left."""
        used = set()
        for file in (self.folder / "manifests").rglob("latest"):
            manifest = json.loads(file.read_bytes())
            layers = [manifest["config"], *manifest["layers"]]
            used |= {layer["digest"].replace(":", "-") for layer in layers}
        for blob in (self.folder / "blobs").iterdir():
            if blob.name not in used:
                blob.unlink(missing_ok=True)
        for scratch in self.folder.glob("ollama-*"):
            shutil.rmtree(scratch, ignore_errors=True)


def chat_format(files: list[Path]) -> dict[str, Any]:
    """Ollama guesses a template by likeness, and misses most ChatML ones. It is told those."""
    original = "".join(map(_chat_template, files))
    if "<|im_start|>" not in original or "<|im_sep|>" in original:
        return {}
    return {
        "template": _CHATML + (_NO_THINKING if "enable_thinking" in original else ""),
        "parameters": {"stop": ["<|im_start|>", "<|im_end|>"]},
    }


def usable_cores() -> int:
    """Physical cores, or fewer if this process is pinned or its container has a quota."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    with suppress(OSError, ValueError):  # no control groups, or a quota of "max"
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        limits.append(math.ceil(int(quota) / int(period)))
    return min(limits)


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


def _require_chat_format(server: str, repo: str) -> None:
    """Without one, the model would be sent bare text and answer with nonsense."""
    model = _ask(server, "show", repo, {})
    if model.get("template") == "{{ .Prompt }}" and "\nRENDERER " not in model["modelfile"]:
        _ask(server, "delete", repo, {})
        raise InputError(
            f"Ollama does not know the chat format of {repo}. Choose an instruction-tuned model, "
            "or serve this one yourself and set OPENAI_BASE_URL."
        )


def _ask(server: str, action: str, repo: str, details: Mapping[str, Any]) -> dict[str, Any]:
    import httpx

    try:
        response = httpx.request(
            "DELETE" if action == "delete" else "POST",
            f"{server}/api/{action}",
            json={"model": served_name(repo), "stream": False, **details},
            timeout=None,
            trust_env=False,
        )
    except httpx.TransportError as error:
        raise MastheadError(f"Ollama stopped while it was making {repo}. Try again.") from error
    if response.is_error:
        raise MastheadError(f"Ollama could not make a model from {repo}: {response.text}")
    return dict(response.json()) if response.content else {}
