"""Whether passages seem to bear on some queries, by their words and vectors alone."""

import re
from collections.abc import Sequence, Set
from functools import lru_cache
from statistics import fmean

from masthead.keywords import characters, keyword_set, keywords
from masthead.models.evidence import Excerpt
from masthead.text import CJK, count_words, is_mostly_cjk

# Cosines at which a passage is worth keeping, and at which it counts as an answer.
RELATED_IN_TRANSLATION, RELATED, ANSWERS_IN_TRANSLATION = 0.35, 0.45, 0.5
# Shares of a query's words.
RELATED_SHARE, ANSWERING_SHARE = 0.3, 0.5
SUBJECT_SHARE = 0.75
COVERED, COVERED_STRICTLY = 0.6, 0.8
SHORT_QUERY = 8  # Keywords.
WORDS_PER_WORD_WRITTEN = 0.75

_NAME = re.compile(r"(?<=[^.!?\s] )[A-Z][^\W_]+")
_BIGRAM = re.compile(f"[{CJK}]{{2}}")


def is_relevant(queries: Sequence[str], excerpt: Excerpt) -> bool:
    """False only for a passage that plainly has nothing to do with any query."""
    held, similarity = _held(excerpt), excerpt.similarity or 0.0
    for query in queries:
        asked = keyword_set(query)
        if not asked or _share(asked, held) >= RELATED_SHARE or len(asked & held) >= 3:
            return True
        if _holds(_subject(query, tuple(queries)), held):
            return True
        if _is_translation(query, excerpt):
            if similarity >= RELATED_IN_TRANSLATION:
                return True
        # To a model that cannot read Chinese, all Chinese is alike.
        elif similarity >= RELATED and (asked & held or not is_mostly_cjk(query)):
            return True
    return False


def is_thin(queries: Sequence[str], excerpts: Sequence[Excerpt], words: int) -> bool:
    """Whether there is too little on the queries to write that many words from.

    A passage counts only if it has their subject, since a page on another city also speaks of
    population and climate. Together, the passages must also cover what is asked about it.
    """
    held = [_held(excerpt) for excerpt in excerpts]
    useful: set[int] = set()
    margins = []
    for query in queries:
        asked, subject = keyword_set(query), _subject(query, tuple(queries))
        answering = [
            place
            for place, own in enumerate(held)
            if (_holds(subject, own) if subject else _answers(asked, own))
        ]
        translated = [
            place
            for place, excerpt in enumerate(excerpts)
            if (excerpt.similarity or 0.0) >= ANSWERS_IN_TRANSLATION
            and _is_translation(query, excerpt)
        ]
        useful.update(answering, translated)
        covered = 1.0 if translated else _share(asked, set().union(*(held[n] for n in answering)))
        # In a short query that names nothing, any one word may be the subject.
        strict = not subject and len(asked) <= SHORT_QUERY
        margins.append(covered - (COVERED_STRICTLY if strict else COVERED))
    available = sum(count_words(text) for text in {excerpts[n].passage.text for n in useful})
    return not margins or fmean(margins) < 0 or available < words * WORDS_PER_WORD_WRITTEN


@lru_cache(maxsize=256)
def _subject(query: str, queries: tuple[str, ...]) -> frozenset[str]:
    """A query's subject: the names in all queries, else the words in all, else its own names."""
    asked = keyword_set(query)
    shared = asked.intersection(*map(keyword_set, queries))
    names = asked.intersection(keywords(" ".join(_NAME.findall(query))))
    in_title_case = len(names) >= len(asked) - 1 and len(names) > 2
    if shared and len(set(map(keyword_set, queries))) > 1:
        # Queries may also share a turn of phrase, which the pages need not use.
        opening = keywords(query.partition(" ")[0]) if in_title_case else []
        return shared & names.union(opening) if shared & names else shared
    return frozenset() if in_title_case else names


def _held(excerpt: Excerpt) -> set[str]:
    parts = (excerpt.source.title, excerpt.passage.locator, excerpt.passage.text)
    return set(characters("".join(parts))).union(*map(keyword_set, parts))


def _holds(subject: Set[str], held: Set[str]) -> bool:
    return _share(subject, held) >= SUBJECT_SHARE


def _answers(asked: Set[str], held: Set[str]) -> bool:
    """Whether a passage has half of a query's words, or three words of a long query."""
    return _share(asked, held) >= min(ANSWERING_SHARE, 3 / max(len(asked), 1))


def _share(asked: Set[str], held: Set[str]) -> float:
    """Chinese is measured in characters, since half its bigrams straddle two words."""

    def size(words: Set[str]) -> float:
        bigrams = set(filter(_BIGRAM.fullmatch, words))
        return len(words) - len(bigrams) + len(set("".join(bigrams))) / 2

    return size(asked & held) / size(asked) if asked else 0.0


def _is_translation(query: str, excerpt: Excerpt) -> bool:
    return is_mostly_cjk(query) != is_mostly_cjk(excerpt.passage.text)
