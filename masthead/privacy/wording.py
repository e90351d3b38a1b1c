"""How some texts are worded: their words and phrases, and which words they use as names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from masthead.keywords import fold
from masthead.privacy.words import Word, words_in
from masthead.text import has_cjk

PHRASE_WORDS = 3

_BREAK = re.compile(r"[.!?:;|]\s|[\n\t。！？；]")
# Chinese has no capitals. A common word is a name if it is quoted, or stands beside one of these.
_QUOTED = re.compile(r"(?:[“「『《\"]|代号[为是：:\s]*)(\w{2,8}?)(?:[”」』》\"，。、\s]|$)")
_AFTER_A_CODE_NAME = ("计划", "项目", "行动", "工程")
_AFTER_A_FIRM = ("公司", "有限公司", "有限责任", "股份", "集团")


@dataclass
class Wording:
    """Single words are folded. Those in pairs and phrases are stems."""

    words: set[str] = field(default_factory=set)
    stems: set[str] = field(default_factory=set)
    pairs: set[tuple[str, ...]] = field(default_factory=set)  # Two words in a row.
    phrases: set[tuple[str, ...]] = field(default_factory=set)  # Of `PHRASE_WORDS` in a row.
    # Those of them with no function word or end of a clause in between.
    unbroken_phrases: set[tuple[str, ...]] = field(default_factory=set)
    plain: set[str] = field(default_factory=set)  # Used somewhere with no sign of being a name.
    named: set[str] = field(default_factory=set)  # Used somewhere as a name.
    quoted: set[str] = field(default_factory=set)  # Chinese words that are surely names.
    name_pairs: set[tuple[str, ...]] = field(default_factory=set)  # Two words that make a name.


@dataclass(frozen=True)
class Texts:
    """The wording of several texts together."""

    each: Sequence[Wording]
    chinese: str  # Those that have any, folded. A Chinese word is looked for as a substring.

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        distinct = list(dict.fromkeys(texts))
        chinese = "\n".join(_folded(text) for text in distinct if has_cjk(text))
        return cls([_wording_of(text) for text in distinct], chinese)

    def has_exactly(self, word: Word) -> bool:
        if word.tag:
            return word.folded in self.chinese
        return any(word.folded in wording.words for wording in self.each)

    def has_any_form(self, word: Word) -> bool:
        return self.has_exactly(word) or any(word.stem in wording.stems for wording in self.each)

    def has_in_a_row(self, words: Sequence[Word]) -> bool:
        """For two words, or `PHRASE_WORDS`. Function words between them do not count."""
        stems = tuple(word.stem for word in words)
        if all(word.tag for word in words) and "".join(stems) in self.chinese:
            return True
        return any(stems in wording.pairs or stems in wording.phrases for wording in self.each)


def content_words(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if not word.is_function_word]


def runs_of(length: int, words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    return (words[start : start + length] for start in range(len(words) - length + 1))


_folded = lru_cache(maxsize=2048)(fold)


@lru_cache(maxsize=2048)
def _wording_of(text: str) -> Wording:
    """A run's queries are all held against much the same passages, so this is cached."""
    wording, content = Wording(), []
    for clause in _BREAK.split(text):
        words = words_in(clause)
        content += content_words(words)
        wording.words.update(word.folded for word in words)
        wording.unbroken_phrases.update(
            tuple(word.stem for word in run) for run in runs_of(PHRASE_WORDS, words)
        )
        _note_capitals(wording, [word for word in words if not word.tag])
        _note_chinese_names(wording, clause, [word for word in words if word.tag])
    stems = [word.stem for word in content]
    wording.stems.update(stems)
    wording.pairs.update(pairwise(stems))
    wording.phrases.update(zip(*(stems[n:] for n in range(PHRASE_WORDS)), strict=False))
    return wording


def _note_capitals(wording: Wording, words: Sequence[Word]) -> None:
    """A capital shows a name only within a sentence. In a heading or a cell it shows nothing."""
    wording.plain.update(word.folded for word in words if not word.is_capitalised)
    is_sentence = any(word.text.islower() for word in content_words(words)) or (
        sum(word.text.islower() for word in words) > 1
    )
    for before, word in pairwise(words if is_sentence else ()):
        if word.is_capitalised:
            wording.named.add(word.folded)
            if before.is_capitalised and word.start - before.end == 1:
                wording.name_pairs.add((before.stem, word.stem))


def _note_chinese_names(wording: Wording, clause: str, words: Sequence[Word]) -> None:
    quotations = [range(*found.span(1)) for found in _QUOTED.finditer(clause)] if words else []
    for place, word in enumerate(words):
        following = [each.folded for each in words[place + 1 : place + 3]]
        if any(word.start in quotation for quotation in quotations):
            wording.quoted.add(word.folded)
        elif following and following[0] in _AFTER_A_CODE_NAME + _AFTER_A_FIRM:
            wording.named.add(word.folded)
            wording.name_pairs.add((word.folded, following[0]))
        elif following and following[-1] in _AFTER_A_FIRM:
            wording.named.add(word.folded)
        else:
            wording.plain.add(word.folded)
