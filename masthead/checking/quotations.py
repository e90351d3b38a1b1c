"""Quotations and web addresses: words that must stand in a source exactly."""

import re
from functools import lru_cache
from typing import NamedTuple

from masthead.drafts.inline import ADDRESS
from masthead.text import count_words, is_mostly_cjk
from masthead.wording import LETTER, fold, letters

_QUOTED = re.compile(
    r"""[“„]([^“”]{1,1500})(?:[”“"]|$)|「([^「」]{1,1500})(?:」|$)|『([^『』]{1,1500})』|«([^«»]{1,1500})»
    |(?<![A-Za-z\d])["＂]([^"＂”]{1,1500})(?:["＂”]|$)
    |(?<![A-Za-z\d])['‘](?!\d\d)((?:[^'‘’]|(?<=[a-z])['’](?=[a-z])){1,600})['’](?![A-Za-z])""",
    re.VERBOSE,
)
_REPORTED = re.compile(
    r"(?:\b(?:said|says|wrote|called it|stated|declared)|说|表示|写道)[,:：， ]*$"
)
_OMISSION = re.compile(r"\.\s?\.\s?\.|…+|\[[^\[\]]{0,40}\]")
_LONGEST_TERM_IN_CHARACTERS = 4


class Quotation(NamedTuple):
    start: int
    end: int
    words: str


def read_quotations(text: str) -> list[Quotation]:
    """What a text puts in quotation marks, apart from single terms with no speaker."""
    found = []
    for quoted in _QUOTED.finditer(text):
        words = quoted[quoted.lastindex or 0]
        is_term = count_words(words) <= 1 or (
            is_mostly_cjk(words) and len(letters(words)) <= _LONGEST_TERM_IN_CHARACTERS
        )
        reported = _REPORTED.search(fold(text), max(0, quoted.start() - 12), quoted.start())
        if letters(words) and (reported or not is_term):
            found.append(Quotation(quoted.start(), quoted.end(), words))
    return found


def locate(words: str, text: str) -> tuple[int, int] | None:
    """Where a text has these words, whatever their case, script, spacing and punctuation.

    An ellipsis or an editor's [insertion] may stand for words that were left out.
    """
    pieces = [piece for piece in map(letters, _OMISSION.split(words)) if piece]
    whole = letters(words)
    held = _letters_of(text)
    if whole and whole in held:
        pieces = [whole]
    if not pieces or not all(piece in held for piece in pieces):
        return None
    places = [letter.start() for letter in LETTER.finditer(fold(text))]
    if len(places) != len(held):  # A few letters, such as İ, change length with their case.
        places = [p for p in places for _ in letters(text[p]) or "."]
    spans = []
    position = 0
    for piece in pieces:
        position = held.find(piece, position)
        while position >= 0 and _cuts_a_word(text, places, position, position + len(piece) - 1):
            position = held.find(piece, position + 1)
        if position < 0:
            return None
        spans.append((places[position], places[position + len(piece) - 1] + 1))
        position += len(piece)
    return spans[0][0], spans[-1][1]


@lru_cache(maxsize=512)
def _letters_of(text: str) -> str:
    return letters(text)


def _cuts_a_word(text: str, places: list[int], first: int, last: int) -> bool:
    edges = (text[max(0, at - 1) : at + 1] for at in (places[first], places[last] + 1))
    return any(len(edge) == 2 and edge.isascii() and edge.isalnum() for edge in edges)


def has_address(address: str, text: str) -> bool:
    """Whether the text has this very address, or one on this host if only a host is named."""
    wanted = address.lower().rstrip("/")
    if wanted not in text.lower():
        return False
    return "/" not in wanted or any(
        held[0].lower().rstrip("/").endswith(wanted) for held in ADDRESS.finditer(text)
    )


def mask_addresses(text: str) -> str:
    return ADDRESS.sub("…", text)
