"""Takes the private words out of one query."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from masthead.models.base import Frozen
from masthead.privacy.wording import PHRASE_WORDS, Texts, content_words, runs_of
from masthead.privacy.words import Word, words_in
from masthead.text import CJK

_LONGEST_TERM = 4  # Words, as in "air source heat pump".
_FEWEST_WORDS_WORTH_SENDING = 2
_UNSPACED = re.compile(rf"[^\s{CJK}]+")


class Decision(Frozen):
    asked: str
    sent: str  # Empty if too little was left to search for.
    held: tuple[str, ...] = ()


@dataclass(frozen=True)
class Gate:
    own: Texts  # The user's own words for this run.
    public: Texts  # What searches for those returned, and the public passages behind the query.
    private: Texts  # The private text that bears on the query.
    # A model can translate a name or work out a figure, so one that stands in no private text may
    # still come from there. False only if the private text has nothing to be disguised.
    is_strict: bool = True

    def decide(self, query: str) -> Decision:
        words = words_in(query)
        content = content_words(words)
        held = {word for word in words if self._is_private_name(word, is_first=word is words[0])}
        held.update(self._private_pairs(content), self._copied_phrases(content))
        if not held:
            return Decision(asked=query, sent=query)
        sent, taken_out = _without(query, held)
        is_enough = len(content_words(words_in(sent))) >= _FEWEST_WORDS_WORTH_SENDING
        return Decision(asked=query, sent=sent if is_enough else "", held=taken_out)

    def _is_private_name(self, word: Word, *, is_first: bool) -> bool:
        """Whether it is a name or a figure, and neither the user nor the web has said it."""
        if self.own.has_exactly(word) or self.public.has_exactly(word):
            return False
        if not (self.is_strict or self.private.has_exactly(word)):
            return False
        if word.is_function_word and not (word.is_capitalised and not is_first):
            return False
        if word.kind == "particular":
            return True
        return self._is_used_as_a_name(word, is_first=is_first)

    def _is_used_as_a_name(self, word: Word, *, is_first: bool) -> bool:
        """For a word that need not be a name, such as Falcon."""
        texts = self.private.each
        is_plain = any(word.folded in each.plain for each in texts)
        is_named = any(word.folded in each.named for each in texts)
        if word.tag:
            is_unknown = word.kind == "listed" and self.private.has_exactly(word)
            is_quoted = any(word.folded in each.quoted for each in texts)
            return is_unknown or is_quoted or (is_named and not is_plain)
        has_capital = word.is_capitalised and not (is_first and word.kind == "frequent")
        if is_named:
            return has_capital or not is_plain
        if is_plain or (word.kind == "frequent" and self.own.has_any_form(word)):
            return False
        if self.private.has_exactly(word):  # Only in headings, in cells, or to open a sentence.
            return has_capital or word.kind == "listed"
        return has_capital and word.kind != "frequent"

    def _private_pairs(self, content: Sequence[Word]) -> Iterator[Word]:
        """Two harmless words may together be a name, as Blue Sky is."""
        for pair in pairwise(content):
            stems = tuple(word.stem for word in pair)
            is_name = any(stems in each.name_pairs for each in self.private.each)
            # Chinese characters that the dictionary cannot join into a word.
            is_spelt_out = pair[0].end == pair[1].start and all(
                word.tag and len(word.text) == 1 for word in pair
            )
            if (is_name or is_spelt_out) and self._is_copied(pair):
                yield from pair

    def _copied_phrases(self, content: Sequence[Word]) -> Iterator[Word]:
        phrases: list[list[Word]] = []
        for words in filter(self._is_copied, runs_of(PHRASE_WORDS, content)):
            if phrases and phrases[-1][-1] in words:
                phrases[-1] += [word for word in words if word not in phrases[-1]]
            else:
                phrases.append(list(words))
        for phrase in phrases:
            new = [word for word in phrase if not self.own.has_any_form(word)]
            # A single Chinese character is about half a word.
            length = sum(0.5 if word.tag and len(word.text) == 1 else 1 for word in new)
            if length >= PHRASE_WORDS and not (length <= _LONGEST_TERM and self._is_term(phrase)):
                yield from new
            elif length > PHRASE_WORDS:  # Its last words name the kind of thing well enough.
                yield from new[:-PHRASE_WORDS]

    def _is_term(self, phrase: Sequence[Word]) -> bool:
        """Whether it names a kind of thing, as "oat milk cartons" does, and states nothing."""
        runs = [tuple(word.stem for word in run) for run in runs_of(PHRASE_WORDS, phrase)]
        return phrase[0].can_open_a_term and all(
            any(run in each.unbroken_phrases for each in self.private.each) for run in runs
        )

    def _is_copied(self, words: Sequence[Word]) -> bool:
        return self.private.has_in_a_row(words) and not (
            self.own.has_in_a_row(words) or self.public.has_in_a_row(words)
        )


def _without(query: str, held: set[Word]) -> tuple[str, tuple[str, ...]]:
    """The rest of the query, and the pieces taken out. "site:x.org" and "$40/kg" go whole."""
    hidden = [False] * len(query)
    for word in held:
        hidden[word.start : word.end] = [True] * len(word.text)
    for piece in _UNSPACED.finditer(query):
        if any(hidden[piece.start() : piece.end()]):
            hidden[piece.start() : piece.end()] = [True] * len(piece[0])
    marked = list(zip(query, hidden, strict=True))
    kept = "".join(" " if is_hidden else letter for letter, is_hidden in marked)
    taken = "".join(
        letter if is_hidden or letter.isspace() else "\0" for letter, is_hidden in marked
    )
    pieces = (" ".join(piece.split()) for piece in taken.split("\0"))
    return " ".join(kept.split()), tuple(dict.fromkeys(filter(None, pieces)))
