"""Embedding and reranking models that run on this machine. They are fetched on first use."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any

from masthead import folders
from masthead.errors import NeedsAttention, Transient
from masthead.text import clean, one_line

DEFAULT_EMBEDDING = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDING = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_DEFAULT_EMBEDDING_TOKENS = 256  # The length that the model was published with.
_RERANKER_TOKENS = 384
_BATCH = 8

# Each model already uses every core, and their tokenizers cannot be shared between threads.
_turn = threading.Lock()


def multilingual_installed() -> bool:
    return find_spec("sentence_transformers") is not None


def embed(repo: str, texts: Sequence[str]) -> list[list[float]]:
    """A vector of length 1 for each text."""
    vectors: list[list[float]] = []
    for batch in _batches(texts):
        with _turn:
            if repo == DEFAULT_EMBEDDING:
                vectors += map(_embed_with_onnx, batch)
            else:
                vectors += _encoder(repo).encode(batch, normalize_embeddings=True).tolist()
    return vectors


def rerank(repo: str, query: str, texts: Sequence[str]) -> list[float]:
    """How well each text answers the query, from 0 to 1."""
    scores: list[float] = []
    for batch in _batches(texts):
        with _turn:
            scores += _cross_encoder(repo).predict([(clean(query), t) for t in batch]).tolist()
    return scores


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    """Works in small batches, so that a query never waits for a whole document."""
    for start in range(0, len(texts), _BATCH):
        yield [clean(text) for text in texts[start : start + _BATCH]]


def _embed_with_onnx(text: str) -> list[float]:
    """Takes one text at a time, because on a CPU padding costs more than batching saves."""
    import numpy as np

    tokenizer, session = _onnx_model()
    tokens = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    inputs = {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
    }
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return list((mean / np.linalg.norm(mean)).tolist())


@cache
def _onnx_model() -> tuple[Any, Any]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    def file(name: str) -> Any:
        return _load(DEFAULT_EMBEDDING, hf_hub_download, "cache_dir", filename=name)

    tokenizer = Tokenizer.from_file(file("tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_DEFAULT_EMBEDDING_TOKENS)
    options = onnxruntime.SessionOptions()
    # Idle threads would otherwise spin, and starve Postgres and Temporal on a small machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(
        file("onnx/model.onnx"), options, providers=["CPUExecutionProvider"]
    )
    return tokenizer, session


@cache
def _encoder(repo: str) -> Any:
    with _multilingual_extra(repo):
        from sentence_transformers import SentenceTransformer
    return _load(repo, SentenceTransformer, "cache_folder")


@cache
def _cross_encoder(repo: str) -> Any:
    with _multilingual_extra(repo):
        from sentence_transformers import CrossEncoder
        from torch.nn import Sigmoid
    return _load(
        repo, CrossEncoder, "cache_folder", max_length=_RERANKER_TOKENS, activation_fn=Sigmoid()
    )


@contextmanager
def _multilingual_extra(repo: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise NeedsAttention(
            f"The local model {repo} needs Masthead's `multilingual` extra. Install it with "
            "`uv sync --extra multilingual` in the project's folder, or choose another model."
        ) from error


def _load(repo: str, loader: Callable[..., Any], folder_option: str, **options: Any) -> Any:
    """Load from the cache, and ask the hub only for what is not there, so as to work offline."""
    options[folder_option] = str(folders.cache() / "models")
    try:
        return loader(repo, local_files_only=True, **options)
    except (OSError, ValueError):
        pass
    try:
        return loader(repo, **options)
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        problem = f"Could not download the model {repo}: {one_line(str(error))}"
        if isinstance(error, OSError | ValueError):
            raise NeedsAttention(
                f"{problem} Check its name and that huggingface.co can be reached, "
                "or choose another model."
            ) from error
        raise Transient(problem) from error
