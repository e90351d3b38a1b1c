"""Choosing the passages that one section's writer will see."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest

from masthead.keywords import keywords
from masthead.models.evidence import Excerpt, Passage
from masthead.ranking.duplicates import Wording
from masthead.text import digest, estimate_tokens


def interleaved(lists: Sequence[Sequence[Excerpt]]) -> list[Excerpt]:
    """The first of every list, then the second of every list, and so on."""
    return [excerpt for lap in zip_longest(*lists) for excerpt in lap if excerpt]


def in_turns(
    candidates: Sequence[Sequence[Excerpt]], *, token_budget: int, each: int | None = None
) -> list[Excerpt]:
    """The best of every list, then the second best of every list, so that none is crowded out."""
    chosen = _Chosen(token_budget)
    queues = [iter(ranked) for ranked in candidates]
    for _ in range(each or max(map(len, candidates), default=0)):
        for queue in queues:
            any(chosen.has(excerpt) or chosen.take(excerpt) for excerpt in queue)
    return chosen.excerpts


class Sections:
    """Gives each passage to one section, so that sections written at once tell no fact twice.

    Every section reaches the same answer alone: it depends only on the passage and on the set of
    descriptions, and is reckoned in fractions, which sum alike in any order.
    """

    def __init__(self, descriptions: Sequence[str]) -> None:
        self._words = {text: set(keywords(text)) for text in descriptions}
        users = Counter(word for words in self._words.values() for word in words)
        # A word that every section uses, such as the subject's name, tells them apart least.
        self._telling = {word: Fraction(len(self._words) - n, n) for word, n in users.items()}

    def owner(self, passage: Passage) -> str:
        counts = Counter(keywords(passage.text))
        counts.update(keywords(passage.locator) * 2)

        def claim(description: str) -> tuple[Fraction, str]:
            shared = self._words[description] & counts.keys()
            strengths = (self._telling[w] * Fraction(counts[w], counts[w] + 1) for w in shared)
            return sum(strengths, Fraction()), digest(passage.text, description)

        return max(self._words, key=claim)


class _Chosen:
    def __init__(self, room: int) -> None:
        self.room = room
        self.excerpts: list[Excerpt] = []
        self._wordings: dict[str, Wording] = {}

    def has(self, excerpt: Excerpt) -> bool:
        return excerpt.passage.id in self._wordings

    def take(self, excerpt: Excerpt) -> bool:
        """Add an excerpt, unless it does not fit or copies a chosen one. Says whether it did."""
        text = excerpt.passage.text
        if (tokens := estimate_tokens(text)) > self.room:
            return False
        wording = Wording(text)
        # Two versions of a document may differ by one word, and that word is the point.
        # And a clause that two contracts share is evidence about each of them.
        if excerpt.source.kind == "document":
            is_copy = any(
                (text, excerpt.source.id) == (other.passage.text, other.source.id)
                for other in self.excerpts
            )
        else:
            is_copy = any(map(wording.copies, self._wordings.values()))
        if not is_copy:
            self.room -= tokens
            self.excerpts.append(excerpt)
            self._wordings[excerpt.passage.id] = wording
        return not is_copy
