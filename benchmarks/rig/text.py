"""Token counts and search terms."""

from __future__ import annotations

import math
import re

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_CJK_CHAR = re.compile(f"[{_CJK}]")
_RUN = re.compile(rf"([{_CJK}]+)|([^\W_{_CJK}]+)")
_STOP_WORDS = frozenset(
    {
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "by",
        "for",
        "from",
        "had",
        "has",
        "have",
        "he",
        "his",
        "how",
        "in",
        "is",
        "it",
        "its",
        "not",
        "of",
        "on",
        "or",
        "s",
        "that",
        "the",
        "their",
        "they",
        "this",
        "to",
        "was",
        "were",
        "what",
        "which",
        "with",
    }
)


def count_tokens(text: str) -> int:
    """One token per CJK character, and one per four other characters."""
    rest, cjk = _CJK_CHAR.subn("", text)
    return cjk + math.ceil(len(rest) / 4)


def terms(text: str) -> list[str]:
    """Lower-case words without English stop words, and CJK character bigrams."""
    found: list[str] = []
    for cjk, word in _RUN.findall(text.lower()):
        if cjk:
            found.extend(cjk[i : i + 2] for i in range(max(1, len(cjk) - 1)))
        elif word not in _STOP_WORDS:
            found.append(word)
    return found
