"""The words that a text is found by: stems, and bigrams of Simplified Chinese.

Saved passages and memories are indexed by these, so a change here needs a migration.
"""

import re
import unicodedata
from functools import lru_cache

from masthead.text import CJK, clean, terms
from masthead.wording import simplifier, stem

LONGEST_KEYWORD = 60

_CJK_CHARACTER = re.compile(f"[{CJK}]")
_ACCENT = re.compile("[\u0300-\u036f]")
# A power or a footnote's mark is no part of the word before it, but m² is found as m2.
_MARK = re.compile(r"(?:(?<=\d)|(?<=[A-Za-z]{3}))(?=[⁰¹²³⁴-⁹])")


def keywords(text: str) -> list[str]:
    """In order and with repeats. Case, accents, width and Traditional forms are folded."""
    return [stem(term[:LONGEST_KEYWORD]) for term in terms(fold(text))]


@lru_cache(maxsize=4096)
def keyword_set(text: str) -> frozenset[str]:
    """Ranking asks this of the same passages many times over."""
    return frozenset(keywords(text))


def characters(text: str) -> list[str]:
    """Its Chinese, Japanese and Korean characters, since one of them can be a whole word."""
    return [] if text.isascii() else _CJK_CHARACTER.findall(fold(text))


def fold(text: str) -> str:
    text = clean(text)
    if text.isascii():
        return text.lower()
    text = _MARK.sub(" ", text)
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    if _CJK_CHARACTER.search(text):
        text = simplifier()(text)
    return text.casefold()
