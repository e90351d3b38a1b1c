"""Turns a Hugging Face repository into an Ollama model, once, in the cache that homes share."""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from masthead import folders, local_models
from masthead.errors import InputError, MastheadError
from masthead.local_models import Say, served_name
from starter.services.model_quirks import (
    chat_format,
    is_smollm3,
    name_gpt2_rule,
    splits_words_like_gpt2,
)

# The download, its 16-bit conversion and the 4-bit result are on disk together for a moment.
_ROOM_FOR_CONVERSION = 2.4


class ModelStore:
    def __init__(self, environment: Mapping[str, str], say: Say) -> None:
        self._environment = environment
        self._say = say
        self._cache = folders.cache(environment)
        self.folder = self._cache / "ollama"

    def ensure(self, repo: str, server: str) -> None:
        """Have the Ollama at `server` make the model, unless it is in the store."""
        receipt = local_models.receipt(repo, self._cache)
        parameters = {
            # Ollama would start a thread for each of the host's cores, and crawl if it has fewer.
            "num_thread": usable_cores(),
            # Ollama's default penalises repeated words, such as names and figures to be copied.
            "repeat_penalty": 1.0,
        }
        if receipt.exists() and receipt.read_text() == json.dumps(parameters):
            return

        from filelock import FileLock

        with FileLock(self.folder / "lock"):
            if not receipt.exists():
                self._make(repo, server)
            _ask(server, "create", repo, {"from": served_name(repo), "parameters": parameters})
            folders.private(receipt.parent)
            receipt.write_text(json.dumps(parameters))

    def _make(self, repo: str, server: str) -> None:
        source, sizes = local_models.source_of(repo, self._environment)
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
        local_models.download(source, sizes, downloads, self._environment, self._say)

        files = [downloads / name for name in sizes]
        self._say(f"Converting {repo} to 4 bits (a few minutes)" if converting else "Checking it")
        try:
            chat = chat_format(files)
            if converting and is_smollm3(files):
                from starter.services import smollm3

                files, converting = [smollm3.convert(downloads)], False
            self._create(repo, server, files, chat | ({"quantize": "q4_K_M"} if converting else {}))
            if converting and splits_words_like_gpt2(files):
                # A blob is named by its hash, so the mended weights are added as a new one.
                weights = self._weights(repo, server).replace(downloads / "converted.gguf")
                name_gpt2_rule(weights)
                self._create(repo, server, [weights], chat)
            _require_chat_format(server, repo)
            shutil.rmtree(downloads)
        finally:
            self._prune()

    def _create(self, repo: str, server: str, files: list[Path], details: dict[str, Any]) -> None:
        blobs = {file.name: self._add_blob(file) for file in files}
        _ask(server, "create", repo, {"files": blobs, **details})

    def _weights(self, repo: str, server: str) -> Path:
        lines = _ask(server, "show", repo, {})["modelfile"].splitlines()
        source = next(line for line in lines if line.startswith("FROM "))
        return self.folder / "blobs" / Path(source).name

    def _add_blob(self, file: Path) -> str:
        """Add a file to Ollama's store as a hard link. An upload would copy gigabytes."""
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


def usable_cores() -> int:
    """Physical cores, or fewer if this process is pinned or its container has a quota."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    with suppress(OSError, ValueError):  # no control groups, or a quota of "max"
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        limits.append(math.ceil(int(quota) / int(period)))
    return min(limits)


def _require_chat_format(server: str, repo: str) -> None:
    """Refuse a model that has no chat template. It would answer with nonsense."""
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
