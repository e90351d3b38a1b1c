"""Keeps a section on the report's subject."""

import re
from collections.abc import Sequence

from masthead.models.evidence import Excerpt
from masthead.ranking.keywords import keyword_set

_OFF_SUBJECT_WEIGHT = 0.3
# A list of works names the subject in every line, and says nothing about it.
_CITATION_MARK = re.compile(r"\b(?:pp?|pg|vol)\.? ?\d|\bISBN\b|\bdoi:|\bRetrieved (?:on|\d)", re.I)
_MARKS_OF_A_BIBLIOGRAPHY = 2


def on_subject(ranked: Sequence[Excerpt], query: str, subject: str) -> list[Excerpt]:
    """Lower the passages that lack the words which the query takes from the report's question.

    Those words are in most of the pages that were read for it, so BM25 gives them little weight,
    and a stray page that has one of the query's other words would come first.
    """
    wanted = keyword_set(query) & keyword_set(subject)

    def weighed(excerpt: Excerpt) -> Excerpt:
        held = keyword_set(excerpt.source.title) | keyword_set(excerpt.passage.text)
        weight = 1 - (1 - _OFF_SUBJECT_WEIGHT) * len(wanted - held) / max(1, len(wanted))
        if len(_CITATION_MARK.findall(excerpt.passage.text)) >= _MARKS_OF_A_BIBLIOGRAPHY:
            weight *= _OFF_SUBJECT_WEIGHT
        return excerpt.but(score=excerpt.score * weight)

    return sorted(map(weighed, ranked), key=lambda excerpt: -excerpt.score)
