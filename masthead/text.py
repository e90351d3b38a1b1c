"""Measures of text that work alike for English and Chinese."""

import hashlib
import math
import re

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
CHARACTERS_PER_CHINESE_WORD = 1.5

_CJK_CHARACTER = re.compile(f"[{CJK}]")
_RUN = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]+)")
_ASCII_RUN = re.compile("[a-z0-9]+")
_WORD = re.compile(rf"[^\W_{CJK}][^\s{CJK}]*")
# Postgres refuses NUL and lone surrogates. Other control characters break XML or steer a terminal.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_STOP_WORDS_TEXT = """
a about also an and any are as at be been being but by can could did do does for from had has have
he her his how i if in into is it its may of on or our s she should so such than that the their
them then there these they this those to was we were what when where which while who whom whose
why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())


def clean(text: str) -> str:
    """Text that is safe to store, typeset and print."""
    return _UNSAFE.sub("", text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def one_line(text: str, limit: int = 200) -> str:
    """Text for a label or a message: on one line, and cut to `limit` characters."""
    line = " ".join(clean(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def digest(*parts: str, length: int = 16) -> str:
    """A stable id for some content."""
    joined = "\x1f".join(parts).encode(errors="replace")
    return hashlib.sha256(joined).hexdigest()[:length]


def estimate_tokens(text: str) -> int:
    """Estimate without a tokenizer. Callers that need an upper bound add their own margin."""
    rest, cjk = _CJK_CHARACTER.subn("", text)
    return cjk + math.ceil(len(rest) / 4)


def count_words(text: str) -> int:
    cjk = len(_CJK_CHARACTER.findall(text))
    return len(_WORD.findall(text)) + round(cjk / CHARACTERS_PER_CHINESE_WORD)


def has_cjk(text: str) -> bool:
    return bool(_CJK_CHARACTER.search(text))


def is_mostly_cjk(text: str) -> bool:
    return len(_CJK_CHARACTER.findall(text)) > len(_WORD.findall(text))


def terms(text: str) -> list[str]:
    """Lower-case content words. Chinese and Japanese give overlapping pairs of characters."""
    if text.isascii():  # The usual case, which a simpler pattern reads faster.
        return [word for word in _ASCII_RUN.findall(text.lower()) if word not in STOP_WORDS]
    found: list[str] = []
    for cjk, word in _RUN.findall(text.lower()):
        if cjk:
            found.extend(cjk[i : i + 2] for i in range(max(1, len(cjk) - 1)))
        elif word not in STOP_WORDS:
            found.append(word)
    return found
