"""Choosing the passages that one section's writer will see."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from masthead.models.evidence import Excerpt, Passage
from masthead.ranking.duplicates import Wording
from masthead.ranking.keywords import keywords
from masthead.ranking.quality import weight
from masthead.text import digest, estimate_tokens

# Multipliers on a passage's merit.
ANOTHER_SECTIONS = 0.2  # Low enough that it is taken only when the section's own have run out.
EACH_FROM_SAME_SOURCE = 0.93
LEAST_FOR_SAME_SOURCE = 0.6
EACH_FOR_SAME_QUERY = 0.95


@dataclass
class _Option:
    excerpt: Excerpt
    merit: dict[int, float]  # For each query that found it.
    tokens: int


def select(
    candidates: Sequence[Sequence[Excerpt]],
    *,
    token_budget: int,
    today: date,
    language: str,
    own: str = "",
    others: Sequence[str] = (),
) -> list[Excerpt]:
    """Fill a budget from one ranked list a query, best first, by the tokens of passage text.

    `own` and `others` describe this section and the rest of the outline.
    """
    sections = Sections([own, *others])
    options: dict[str, _Option] = {}
    for query, ranked in enumerate(candidates):
        # Scores of different queries do not compare, so each counts against its query's best.
        best = max((excerpt.score for excerpt in ranked), default=0.0)
        for rank, excerpt in enumerate(ranked):
            passage = excerpt.passage
            merit = excerpt.score / best if best > 0 else 1 / (1 + rank)
            merit *= weight(excerpt.source, today=today, language=language)
            option = _Option(excerpt, {}, estimate_tokens(passage.text))
            options.setdefault(passage.id, option).merit[query] = merit
    for option in options.values():
        if own and others and sections.owner(option.excerpt.passage) != own:
            option.merit = {q: merit * ANOTHER_SECTIONS for q, merit in option.merit.items()}
    return _fill(list(options.values()), token_budget)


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


def _fill(options: list[_Option], budget: int) -> list[Excerpt]:
    by_source: Counter[str] = Counter()
    by_query: Counter[int] = Counter()

    def worth(option: _Option) -> tuple[float, str, int]:
        merit, query = max(
            (merit * EACH_FOR_SAME_QUERY ** by_query[query], query)
            for query, merit in option.merit.items()
        )
        variety = EACH_FROM_SAME_SOURCE ** by_source[option.excerpt.source.id]
        return merit * max(variety, LEAST_FOR_SAME_SOURCE), option.excerpt.passage.id, query

    chosen: list[Excerpt] = []
    wordings: list[Wording] = []
    while options := [option for option in options if option.tokens <= budget]:
        best = max(options, key=worth)
        options = [option for option in options if option is not best]
        wording = Wording(best.excerpt.passage.text)
        if any(map(wording.copies, wordings)):
            continue
        by_query[worth(best)[2]] += 1
        by_source[best.excerpt.source.id] += 1
        budget -= best.tokens
        chosen.append(best.excerpt)
        wordings.append(wording)
    return chosen
