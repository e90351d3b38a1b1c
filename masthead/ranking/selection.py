"""Choosing the passages that one section's writer will see."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from heapq import heappop, heappush

from masthead.models.evidence import Excerpt, Passage
from masthead.ranking.duplicates import Wording
from masthead.ranking.keywords import keywords
from masthead.ranking.quality import weight
from masthead.text import digest, estimate_tokens

# Multipliers on a passage's merit.
ANOTHER_SECTIONS = 0.2  # Low enough that it is taken only when the section's own run out.
EACH_FROM_SAME_SOURCE = 0.88
LEAST_FOR_SAME_SOURCE = 0.4
EACH_FOR_SAME_QUERY = 0.98
# A page that answers a query somewhere is likely to bear on it elsewhere, in other words.
SHARE_OF_ITS_PAGE = 0.33
OPENING_BONUS, OPENING_PASSAGES = 0.8, 5  # A page tells its news first.


@dataclass
class _Option:
    excerpt: Excerpt
    merit: dict[int, float]  # For each query that found it.
    tokens: int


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


def select(
    candidates: Sequence[Sequence[Excerpt]],
    *,
    token_budget: int,
    today: date,
    language: str,
    first: Sequence[Excerpt] = (),
    own: str = "",
    others: Sequence[str] = (),
) -> list[Excerpt]:
    """Fill a budget from one ranked list a query, best first, by the tokens of passage text.

    `first` are taken in any case. `own` and `others` describe this section and the rest.
    """
    sections = Sections([own, *others])
    options: dict[str, _Option] = {}
    for query, ranked in enumerate(candidates):
        for excerpt, merit in zip(ranked, _merits(ranked), strict=True):
            merit *= weight(excerpt.source, today=today, language=language)
            option = _Option(excerpt, {}, estimate_tokens(excerpt.passage.text))
            options.setdefault(excerpt.passage.id, option).merit[query] = merit
    for option in options.values():
        if own and others and sections.owner(option.excerpt.passage) != own:
            option.merit = {q: merit * ANOTHER_SECTIONS for q, merit in option.merit.items()}
    chosen = _Chosen(token_budget)
    for excerpt in first:
        chosen.take(excerpt)
    return _fill([option for option in options.values() if not chosen.has(option.excerpt)], chosen)


def _merits(ranked: Sequence[Excerpt]) -> Iterator[float]:
    # Scores of different queries do not compare, so each counts against its query's best.
    best = max((excerpt.score for excerpt in ranked), default=0.0)
    shares = [e.score / best if best > 0 else 1 / (1 + rank) for rank, e in enumerate(ranked)]
    pages: dict[str, float] = {}
    for excerpt, share in zip(ranked, shares, strict=True):
        pages[excerpt.source.id] = max(share, pages.get(excerpt.source.id, 0.0))
    for excerpt, share in zip(ranked, shares, strict=True):
        merit = (1 - SHARE_OF_ITS_PAGE) * share + SHARE_OF_ITS_PAGE * pages[excerpt.source.id]
        place = excerpt.position if excerpt.source.kind == "web" else OPENING_PASSAGES
        yield merit * (1 + OPENING_BONUS * OPENING_PASSAGES / (OPENING_PASSAGES + place))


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
        """Unless there is no room for it, or it copies one that is taken."""
        text = excerpt.passage.text
        if (tokens := estimate_tokens(text)) > self.room:
            return False
        wording = Wording(text)
        # Two versions of a document may differ by one word, and that word is the point.
        if excerpt.source.kind == "document":
            is_copy = any(text == other.passage.text for other in self.excerpts)
        else:
            is_copy = any(map(wording.copies, self._wordings.values()))
        if not is_copy:
            self.room -= tokens
            self.excerpts.append(excerpt)
            self._wordings[excerpt.passage.id] = wording
        return not is_copy


def _fill(options: list[_Option], chosen: _Chosen) -> list[Excerpt]:
    by_source = Counter(excerpt.source.id for excerpt in chosen.excerpts)
    by_query: Counter[int] = Counter()

    def worth(option: _Option) -> tuple[float, int]:
        merit, query = max(
            (merit * EACH_FOR_SAME_QUERY ** by_query[query], query)
            for query, merit in option.merit.items()
        )
        variety = EACH_FROM_SAME_SOURCE ** by_source[option.excerpt.source.id]
        return merit * max(variety, LEAST_FOR_SAME_SOURCE), query

    # An option's worth only falls, so one that is still ahead when looked at again is the best.
    by_id = {option.excerpt.passage.id: option for option in options}
    queue = sorted((-worth(option)[0], key) for key, option in by_id.items())
    while queue:
        earlier, key = heappop(queue)
        option = by_id[key]
        if option.tokens > chosen.room:
            continue
        now, query = worth(option)
        if now < -earlier:
            heappush(queue, (-now, key))
        elif chosen.take(option.excerpt):
            by_query[query] += 1
            by_source[option.excerpt.source.id] += 1
    return chosen.excerpts
