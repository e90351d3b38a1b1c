"""Which words of a passage are marked as the evidence for a claim.

They are those that the Fact Checker pointed at. Earlier releases stored no such pointers, so for
their reports the closest sentences and rows are found by the words and figures that they share.
"""

import re
from collections import Counter
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from masthead.models.claims import Claim
from masthead.models.evidence import Passage
from masthead.numbers import read_digits
from masthead.publishing.document.printed_rows import rows_of
from masthead.publishing.elements import Span
from masthead.sentences import sentence_spans
from masthead.wording import fold, stems

_LONGEST_SPAN = 400
_PIECE = re.compile(rf"\S(?:.{{0,{_LONGEST_SPAN}}}(?=\s|$)|.{{{_LONGEST_SPAN}}})")
_DIGITS = re.compile(r"\d{1,30}(?:[.,]\d{1,30}){0,8}")
_TELLING_DIGITS = 3  # With fewer, two numbers of different sizes would often agree by chance.
_WORDS_TO_A_FIGURE = 3
_OF_A_TITLE = 0.2  # The lines above a table name its subject, and its rows carry the claim.


class _Unit(NamedTuple):
    span: Span
    words: frozenset[str]
    numbers: tuple[Decimal, ...]


def pointed_words(claim: Claim, passage: Passage) -> tuple[Span, ...]:
    """What the Fact Checker pointed at. A section kept from an earlier release has only a quote."""
    if not claim.spans:
        quote = _quoted(claim, passage.text)
        return (quote,) if quote else ()
    own = ((span.start, span.end) for span in claim.spans if span.passage == passage.id)
    return tuple(sorted({(a, b) for a, b in own if 0 <= a < b <= len(passage.text)}))


def closest_words(claim: Claim, passage: str) -> tuple[Span, ...]:
    """The claim's quote or else the sentence most like it, and those with its other figures."""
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
    """Where the quote stands. In a table that is its row, and a quote of many rows marks none."""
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
    """The rows and sentences. Some pages have no full stops, so a long sentence is cut by line."""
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


def numerals(text: str) -> list[tuple[Span, Decimal]]:
    """Where each number in digits stands, and its value without any scale or unit."""
    readings = ((found.span(), read_digits(found[0])) for found in _DIGITS.finditer(fold(text)))
    values = (
        (span, r.with_comma if r.with_point is None else r.with_point) for span, r in readings
    )
    return [(span, value) for span, value in values if value is not None]


def numbers_in(text: str) -> tuple[Decimal, ...]:
    return tuple(value for _, value in numerals(text))


def is_among(figure: Decimal, numbers: tuple[Decimal, ...]) -> bool:
    """Compares digits alone, so that 475.58万 finds 4,755,785.11. The scale was checked before."""
    digits = figure.as_tuple().digits
    is_count_or_year = len(digits) < _TELLING_DIGITS or 1800 <= figure <= 2100
    if figure in numbers or (is_count_or_year and figure.as_tuple().exponent == 0):
        return figure in numbers
    rounding = Context(prec=len(digits), rounding=ROUND_HALF_UP)
    wanted = rounding.normalize(figure).as_tuple().digits
    return any(rounding.normalize(number).as_tuple().digits == wanted for number in numbers)
