"""How much a small model is given to read and write, and how long that takes."""

from math import ceil

from masthead.models.brief import Brief

DEFAULTS = {"sections": 2, "words_per_section": 120, "review_rounds": 1, "depth": "quick"}
MEMORY_TOKENS = 120

_READ_PER_WORD, _WRITTEN_PER_WORD = 3, 1.6
_LEAST_READ, _MOST_READ = 350, 1200
# SmolLM3-3B on two cores.
_READ_PER_SECOND, _WRITTEN_PER_SECOND = 28, 6
_SECONDS_BESIDE_SECTIONS, _SECONDS_FOR_A_DEEP_SECTION = 110, 120


def passage_tokens(words: int) -> int:
    """What it reads for a section of so many words."""
    return max(_LEAST_READ, min(_MOST_READ, words * _READ_PER_WORD))


def reply_tokens(words: int) -> int:
    """It writes until it is stopped."""
    return int(words * _WRITTEN_PER_WORD) + 30


def minutes(brief: Brief) -> int:
    words = brief.words_per_section
    section = passage_tokens(words) / _READ_PER_SECOND + reply_tokens(words) / _WRITTEN_PER_SECOND
    section += _SECONDS_FOR_A_DEEP_SECTION if brief.depth == "deep" else 0
    return ceil((_SECONDS_BESIDE_SECTIONS + brief.sections * section) / 60)
