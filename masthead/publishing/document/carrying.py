"""Finds the sentences and rows of a passage that carry a claim, and each of its figures."""

import re
from collections import Counter
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from masthead.models.claims import Claim
from masthead.publishing.document.printed_rows import rows_of
from masthead.publishing.elements import Span
from masthead.sentences import sentence_spans
from masthead.wording import fold, stems

_LONGEST_SPAN = 400
_PIECE = re.compile(rf"\S(?:.{{0,{_LONGEST_SPAN}}}(?=\s|$)|.{{{_LONGEST_SPAN}}})")
_NUMBER = re.compile(r"(?<![\d.])(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d{1,30})(?:\.\d{1,30})?")
_TELLING_DIGITS = 3  # With fewer, two numbers of different sizes would often agree by chance.
_WORDS_TO_A_FIGURE = 3
_OF_A_TITLE = 0.2  # The lines above a table name its subject, and its rows carry the claim.


class _Unit(NamedTuple):
    span: Span
    words: frozenset[str]
    numbers: tuple[Decimal, ...]


def supporting_words(claim: Claim, passage: str) -> tuple[Span, ...]:
    """The claim's own quote or else what is closest to it, and where its other figures stand."""
    inputs = " ".join(each for derivation in claim.derivations for each in derivation.inputs)
    words, units = set(stems(claim.text)), _units(passage)
    figures = {str(number): number for number in numbers_in(f"{claim.text} {inputs}")}
    # A result stands in no passage, though its digits may.
    for result in numbers_in(" ".join(derivation.result for derivation in claim.derivations)):
        if result not in numbers_in(inputs):
            figures.pop(str(result), None)
    carried = {
        unit: {name for name, figure in figures.items() if is_among(figure, unit.numbers)}
        for unit in units
    }
    left, spans = set(figures), []
    if quote := _quoted(claim, passage):
        spans.append(quote)
        quoted = numbers_in(passage[slice(*quote)])
        left -= {name for name in left if is_among(figures[name], quoted)}

    rows = rows_of(passage)
    # A word that stands all over the passage, as its subject's name does, points at no sentence.
    spread = Counter(word for unit in units for word in words & unit.words)

    def merit(unit: _Unit) -> float:
        shared = sum(1 / spread[word] for word in sorted(words & unit.words))
        weight = _OF_A_TITLE if rows and unit.span[1] <= rows[0].span[0] else 1
        return weight * (_WORDS_TO_A_FIGURE * len(carried[unit] & left) + shared)

    candidates = [unit for unit in units if (carried[unit] & left if spans else merit(unit))]
    while candidates:
        best = max(candidates, key=merit)
        spans.append(best.span)
        left -= carried[best]
        candidates = [unit for unit in candidates if carried[unit] & left]
    return tuple(sorted(spans))


def _quoted(claim: Claim, passage: str) -> Span | None:
    """In a table, the one row that it lies in. A quote of many rows points at none of them."""
    if not (quote := claim.quote.strip()):
        return None
    if (start := passage.find(quote)) >= 0:
        end = start + len(quote)
    elif found := re.search(r"\s+".join(map(re.escape, quote.split())), passage):
        start, end = found.span()
    else:
        return None
    rows = [row.span for row in rows_of(passage) if row.span[0] < end and start < row.span[1]]
    return (start, end) if not rows else rows[0] if len(rows) == 1 else None


@lru_cache(maxsize=256)
def _units(passage: str) -> list[_Unit]:
    """Some pages have no stops, so a long sentence is cut by line."""
    rows = [row.span for row in rows_of(passage)]
    spans = list(rows)
    edges = [0, *(edge for row in rows for edge in row), len(passage)]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        for start, end in sentence_spans(passage[first:last]):
            start, end = first + start, first + end
            if end - start <= _LONGEST_SPAN and not rows:
                spans.append((start, end))
            else:
                spans.extend(piece.span() for piece in _PIECE.finditer(passage, start, end))
    texts = ((span, passage[slice(*span)]) for span in sorted(spans))
    return [_Unit(span, frozenset(stems(text)), numbers_in(text)) for span, text in texts]


def numbers_in(text: str) -> tuple[Decimal, ...]:
    return tuple(Decimal(number.replace(",", "")) for number in _NUMBER.findall(fold(text)))


def is_among(figure: Decimal, numbers: tuple[Decimal, ...]) -> bool:
    """By digits alone, so that 475.58万 finds 4,755,785.11. The checks have seen to the scale."""
    digits = figure.as_tuple().digits
    is_count_or_year = len(digits) < _TELLING_DIGITS or 1800 <= figure <= 2100
    if figure in numbers or (is_count_or_year and figure.as_tuple().exponent == 0):
        return figure in numbers
    rounding = Context(prec=len(digits), rounding=ROUND_HALF_UP)
    wanted = rounding.normalize(figure).as_tuple().digits
    return any(rounding.normalize(number).as_tuple().digits == wanted for number in numbers)
