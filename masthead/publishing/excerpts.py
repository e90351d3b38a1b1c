"""Finds the words of a passage that support a claim, and quotes them with some context."""

import re
from collections.abc import Iterable
from functools import lru_cache

from masthead.drafts.sentences import sentence_spans
from masthead.models.report import Claim
from masthead.publishing.tree import Span, Text
from masthead.text import clean, is_mostly_cjk, terms

_LONGEST_SPAN = 400
_OPENING = 240  # What is shown of a passage in which no words stand out, as in a translation.
_SPACE = re.compile(r"\s+")
_PIECE = re.compile(rf"\S(?:.{{0,{_LONGEST_SPAN}}}(?=\s|$)|.{{{_LONGEST_SPAN}}})")


def supporting_words(claim: Claim, passage: str) -> Span | None:
    """The claim's own quote, or else the sentence that shares the most with it."""
    if quote := claim.quote.strip():
        if (start := passage.find(quote)) >= 0:
            return start, start + len(quote)
        if found := re.search(r"\s+".join(map(re.escape, quote.split())), passage):
            return found.span()
    inputs = " ".join(claim.derivation.inputs) if claim.derivation else ""
    wanted = set(terms(f"{claim.text} {inputs}"))
    best, most = None, 0
    for span, words in _sentences(passage):
        shared = sum(3 if word.isdigit() else 1 for word in wanted & words)
        if shared > most:
            best, most = span, shared
    return best


@lru_cache(maxsize=64)
def _sentences(passage: str) -> list[tuple[Span, frozenset[str]]]:
    """A table has no sentences, and some pages have no stops, so long spans are cut by line."""
    spans: list[Span] = []
    for start, end in sentence_spans(passage):
        if end - start <= _LONGEST_SPAN and "|" not in passage[start:end]:
            spans.append((start, end))
        else:
            spans.extend(piece.span() for piece in _PIECE.finditer(passage, start, end))
    return [((start, end), frozenset(terms(passage[start:end]))) for start, end in spans]


def excerpt(passage: str, spans: Iterable[Span | None], context: int) -> list[Text]:
    """The spans, marked, with about `context` characters either side and "…" for the rest."""
    marks = _joined(passage, sorted(filter(None, spans)))
    context = (context if marks else context + _OPENING) // (
        3 if is_mostly_cjk(passage[:200]) else 1
    )
    if not marks:
        return [Text(_abridged(passage, context, 0))]
    runs = (
        Text(_abridged(passage[: marks[0][0]], 0, context)),
        Text(" … ".join(_tidy(passage[start:end]) for start, end in marks), marked=True),
        Text(_abridged(passage[marks[-1][1] :], context, 0)),
    )
    return [run for run in runs if run.text]


def quotation(passage: str, span: Span | None) -> str:
    return (_tidy(passage[slice(*span)]) if span else _abridged(passage, _OPENING, 0)).strip()


def _joined(passage: str, spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        if joined and not passage[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _abridged(text: str, head: int, tail: int) -> str:
    """About `head` characters of its start and `tail` of its end, cut between words."""
    text = _tidy(text)
    if len(text) <= head + tail + 20:
        return text
    start = re.sub(r" [!-~]{0,20}$", "", text[:head])
    end = re.sub(r"^[!-~]{0,20} ", "", text[len(text) - tail :])
    return f"{start}{' ' if head else ''}…{' ' if tail else ''}{end}"


def _tidy(text: str) -> str:
    """On one line. Where lines are the rows of a table, a slash shows where each ends."""
    rows = "|" in text
    return clean(_SPACE.sub(lambda space: " / " if rows and "\n" in space[0] else " ", text))
