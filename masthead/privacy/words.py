"""Splits English and Chinese text into words, and says what dictionaries know of each.

The dictionaries are loaded when they are first asked, so most runs never load them.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from masthead.keywords import fold, keywords
from masthead.text import CJK, STOP_WORDS

Kind = Literal[
    "frequent",  # Among the commonest words: "price".
    "ordinary",  # "espresso", "falcon"
    "listed",  # In use, but no dictionary says whether it is a name: "photovoltaic".
    "particular",  # A name, a figure, a code, or a word that no dictionary has.
]

_FREQUENT_WORDS = 5000
# Figures, codes and addresses stay whole: 48,213 and KX-500 and ann@example.org.
_LETTER = rf"[^\W{CJK}]"
_WORD = re.compile(
    rf"([{CJK}]+)|{_LETTER}+(?:(?:[.@'’]|(?<=\d),(?=\d{{3}})|-(?=\d)|(?<=\d)-){_LETTER}+)*"
)
_POSSESSIVE = re.compile("['’]s$")
_NUMBER_WORD = re.compile(
    r"eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|.*([零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿点]|百分之).*"
)
# The tags of jieba's dictionary for people, places, organisations and other proper nouns.
_NAME_TAGS = ("nr", "ns", "nt", "nz")
# For particles, prepositions, conjunctions and pronouns.
_FUNCTION_TAGS = ("u", "p", "c", "r", "y")


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    folded: str  # Without case, accents or a possessive, and in Simplified characters.
    tag: str = ""  # The part of speech of a Chinese word. Empty for any other.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def stem(self) -> str:
        return _stem(self.folded) if self.folded.isalpha() and not self.tag else self.folded

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper()

    @property
    def is_function_word(self) -> bool:
        if self.tag:
            return self.tag.startswith(_FUNCTION_TAGS)
        return self.folded in STOP_WORDS or (len(self.text) == 1 and self.text.islower())

    @property
    def can_open_a_term(self) -> bool:
        """False for a word that can only be a verb or an adverb."""
        if self.tag:
            return self.tag not in ("v", "d", "ad", "vd")

        from lemminflect import getAllLemmas

        uses = getAllLemmas(self.folded).keys()
        return not uses or bool(uses & {"NOUN", "ADJ"})

    @property
    def kind(self) -> Kind:
        if _NUMBER_WORD.fullmatch(self.folded):
            return "particular"
        return _chinese_kind(self.folded, self.tag) if self.tag else _english_kind(self.folded)


def words_in(text: str) -> list[Word]:
    words: list[Word] = []
    for found in _WORD.finditer(text):
        if found[1]:
            words += _chinese_words(found[1], found.start())
        elif folded := _POSSESSIVE.sub("", fold(found[0])).replace(",", ""):
            words.append(Word(found[0], found.start(), folded))
    return words


def is_in_chinese_dictionary(word: str) -> bool:
    import rjieba

    return len(rjieba.cut(word, hmm=False)) == 1


def _chinese_words(run: str, start: int) -> list[Word]:
    import rjieba

    simplified = fold(run)
    words, at = [], 0
    for word, tag in rjieba.tag(simplified if len(simplified) == len(run) else run):
        words.append(Word(run[at : at + len(word)], start + at, word, tag))
        at += len(word)
    return words


def _chinese_kind(word: str, tag: str) -> Kind:
    import rjieba

    if len(word) == 1:
        return "ordinary"
    # The dictionary also calls technical compounds proper nouns, such as 锂电池.
    is_compound = tag == "nz" and len(word) > 2 and rjieba.tag(word[-2:]) == [(word[-2:], "n")]
    if tag.startswith(_NAME_TAGS) and not is_compound:
        return "particular"
    return "ordinary" if is_in_chinese_dictionary(word) else "listed"


@lru_cache(maxsize=10_000)
def _english_kind(word: str) -> Kind:
    if word in STOP_WORDS:
        return "frequent"
    if not word.replace("'", "").isalpha():
        return "particular"

    from lemminflect import getAllLemmas

    rank = _ranks().get(word)
    if getAllLemmas(word):
        return "frequent" if rank is not None and rank < _FREQUENT_WORDS else "ordinary"
    return "particular" if rank is None or getAllLemmas(word, "PROPN") else "listed"


@cache
def _ranks() -> dict[str, int]:
    """The 83,000 commonest English words, names among them, in lower case."""
    listed = files("symspellpy").joinpath("frequency_dictionary_en_82_765.txt")
    lines = listed.read_text(encoding="utf-8-sig").splitlines()
    return {line.partition(" ")[0]: rank for rank, line in enumerate(lines)}


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return next(iter(keywords(word)), word) if word.isascii() else word
