"""Which model the embedded Ollama serves, under what name, and its files on Hugging Face."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from masthead.errors import InputError, MastheadError

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM3-3B"  # Apache-2.0. It writes English and Chinese.
# Ready-made GGUF files are a third of the size and need no conversion. A mirror may lack them.
_PUBLISHED_GGUFS = {DEFAULT_LOCAL_MODEL: "ggml-org/SmolLM3-3B-GGUF"}

# In order of preference: the best balance of size and quality comes first.
_QUANTISATIONS = ("q4_k_m", "q4_0", "q5_k_m", "q6_k", "q8_0", "")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|-\d+-of-\d+\.gguf$", re.IGNORECASE)
_SAFETENSORS_FILES = ("model*.safetensors", "*.json", "tokenizer.model", "chat_template.jinja")
# No model needs these, and a mirror may list them without serving them.
_TRAINING_LOGS = ("*results.json", "trainer_state.json")
_REFUSALS = (401, 403, 404)

Say = Callable[[str], None]


class Refused(InputError):
    """Hugging Face answered, but will not hand out this repository."""


def served_name(repo: str) -> str:
    """The name by which Ollama's API knows the model made from this repository."""
    return repo.lower().replace(".", "_")


def receipt(repo: str, cache: Path) -> Path:
    """The path of a file that is written once the model has been made."""
    return cache / "ollama" / "made" / served_name(repo).replace("/", "--")


def source_of(repo: str, environment: Mapping[str, str]) -> tuple[str, dict[str, int]]:
    """The repository to download the model from, and the sizes of its files."""
    if published := _PUBLISHED_GGUFS.get(repo):
        with suppress(Refused):
            return published, file_sizes(published, environment)
    return repo, file_sizes(repo, environment)


def needed_files(names: list[str]) -> list[str]:
    """Choose one GGUF file if there is one, or else the safetensors weights and their settings."""
    ggufs = [n for n in sorted(names) if n.endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(n)]
    for quantisation in _QUANTISATIONS:
        if matching := [name for name in ggufs if quantisation in name.lower()]:
            return matching[:1]
    kept = [n for n in names if "/" not in n and not any(fnmatch(n, p) for p in _TRAINING_LOGS)]
    wanted = [n for n in kept if any(fnmatch(n, p) for p in _SAFETENSORS_FILES)]
    return wanted if any(name.endswith(".safetensors") for name in wanted) else []


def file_sizes(repo: str, environment: Mapping[str, str]) -> dict[str, int]:
    """The files to download, with their sizes in bytes."""
    import huggingface_hub as hub

    endpoint, token = environment.get("HF_ENDPOINT"), environment.get("HF_TOKEN")
    try:
        listing = hub.HfApi(endpoint, token).model_info(repo, timeout=30).siblings or []
        urls = {
            name: hub.hf_hub_url(repo, name, endpoint=endpoint)
            for name in needed_files([file.rfilename for file in listing])
        }
        sizes = {name: hub.get_hf_file_metadata(url, token).size or 0 for name, url in urls.items()}
    except Exception as error:
        raise _explained(repo, error) from error
    if not sizes:
        raise InputError(f"{repo} holds neither a one-file GGUF model nor safetensors weights.")
    return sizes


def download(
    repo: str, sizes: dict[str, int], into: Path, environment: Mapping[str, str], say: Say
) -> None:
    """Fetch the files that are still missing, and report progress at every 10%."""
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import tqdm

    total = sum(sizes.values()) or 1
    done = 0

    class Progress(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            nonlocal done
            before, done = done, min(total, done + int(n or 0))
            if done * 10 // total > before * 10 // total:
                say(f"Downloaded {done * 100 // total}% of {repo}")

    endpoint, token = environment.get("HF_ENDPOINT"), environment.get("HF_TOKEN")
    try:
        for name in sizes:
            hub.hf_hub_download(
                repo, name, local_dir=into, endpoint=endpoint, token=token, tqdm_class=Progress
            )
    except Exception as error:
        raise _explained(repo, error) from error


def _explained(repo: str, error: Exception) -> MastheadError:
    """Turn any download error into a message. The hub's errors have no common base class."""
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    if isinstance(error, HFValidationError):
        return InputError(f"{repo!r} is not a Hugging Face repository, such as owner/model.")
    if isinstance(error, HfHubHTTPError) and error.response.status_code in _REFUSALS:
        return Refused(
            f"Hugging Face refused the download of {repo} (HTTP {error.response.status_code}). "
            "Check the name; a gated model also needs HF_TOKEN."
        )
    return MastheadError(
        f"Could not download {repo} from Hugging Face: {error}. "
        "Check the network and try again, or set OPENAI_API_KEY to use a hosted model."
    )
