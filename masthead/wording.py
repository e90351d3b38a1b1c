"""Text made comparable: one script, one width, no inline Markdown."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from Stemmer import Stemmer

from masthead.text import CJK, clean, terms

_WIDE = "０１２３４５６７８９％．＋－／＄￥￡−﹣‐‑\u00a0\u2009\u202f\u3000〇○～〜’‘"
_NARROW = str.maketrans(_WIDE, "0123456789%.+-/$¥£----    零零~~''")
_FOLDABLE = re.compile(f"[{CJK}{_WIDE}]+")
_INLINE = re.compile(r"\\([!-/:-@\[-`{-~])|(?<= )(\*)(?= )|\*+|`+|~~|(?<!\w)_+|(?<!_)_++(?!\w)")
LETTER = re.compile(r"[^\W_]|(?<=\d)\.(?=\d)")
_NOT_A_LETTER = re.compile(r"(?!(?<=\d)\.\d)[\W_]+")
_NAME = re.compile(r"(?<=[\w,;] )[A-Z]\w+|\b[A-Za-z]+[A-Z\d]\w*", re.ASCII)
_NEGATION = re.compile(
    r"\b(?:not(?! only)|no|never|neither|nor|cannot|without|none|fail(?:s|ed)? to)\b|n't\b"
    r"|\bun(?:able|related|involved|affected|changed|likely|necessary|associated)\b"
    r"|[没未无]|并非|不(?![仅但同断少过久])",
    re.IGNORECASE,
)
RISE = (
    r"\b(?:r[io]sen?|rises|rising|gr[eo]wn?|grows|growing|growth|increas\w+|gain\w*|up|climb\w*"
    r"|jump\w*|surg(?:e[sd]?|ing)|rais\w+)\b|增长|增加|上升|上涨|提高|提升|增幅|涨幅"
)
FALL = (
    r"\b(?:f[ae]ll(?:s|en|ing)?|drop\w*|declin\w+|decreas\w+|down|shr[aiu]nk\w*|reduc\w+|cuts?"
    r"|contract(?:ed|ion)|los[st]\w*|plung\w+)\b|下降|减少|下跌|下滑|降低|萎缩|降幅|跌幅|负增长|亏损"
)
_RISE, _FALL = re.compile(RISE, re.IGNORECASE), re.compile(FALL, re.IGNORECASE)
_english = Stemmer("english", 0)


@cache
def simplifier() -> Callable[[str], str]:
    """Turns Traditional Chinese into Simplified."""
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def _folded(run: re.Match[str]) -> str:
    narrow = run[0].translate(_NARROW)
    converted = narrow if narrow.isascii() else simplifier()(narrow)
    return converted if len(converted) == len(narrow) else narrow


@lru_cache(maxsize=1024)
def fold(text: str) -> str:
    """Simplified characters and narrow digits. Every character keeps its position."""
    return text if text.isascii() else _FOLDABLE.sub(_folded, text)


def plain(markdown: str) -> str:
    """Inline Markdown as its reader sees it."""
    return _INLINE.sub(lambda mark: mark[1] or mark[2] or "", clean(markdown))


def letters(text: str) -> str:
    """Only letters, digits and decimal points, to compare wording whatever its punctuation."""
    return _NOT_A_LETTER.sub("", fold(text).lower())


def stems(text: str) -> list[str]:
    """Content words, cut so that their inflections agree."""
    return [stem(term) for term in terms(fold(text))]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(_english.stemWord(word)) if word.isascii() else word


def names(text: str) -> set[str]:
    """The stems of proper names and acronyms."""
    return set(stems(" ".join(_NAME.findall(text))))


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(fold(text)))


def trend(text: str) -> int:
    """1 if the text speaks only of a rise, -1 if only of a fall, else 0."""
    folded = fold(text)
    return bool(_RISE.search(folded)) - bool(_FALL.search(folded))
