"""Says why a figure matches none in its passages, and whether that proves it wrong."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from masthead.checking.figures.dates import find_dates
from masthead.checking.figures.matching import (
    OMITTED_SCALES,
    rounds_to,
    same_size,
    significant_digits,
)
from masthead.checking.figures.quantities import Figure, read_figures, scale_of
from masthead.checking.figures.units import BARE, CURRENCIES, RATES
from masthead.wording import fold, stems

_LARGEST_COUNT = 12
_GAIN = re.compile(r"(?i)\b(?:profit|income|inflow|surplus|gain|earn)|利润|盈[利余]|流入|收益")
_NAMED = re.compile(r"(?:(?<=[\w,;] )[A-Z]\w*|\b\w+[A-Z]\w*|\bNo\.)[ -]?$", re.ASCII)
_DOTTED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)")  # In German, 2.500 is 2,500.
_AGO = re.compile(r" ago|[多余]?[以之]?前")
_POINTED_AT = re.compile(r"(?i)(?:\b(?:the|these|those|all|top)|[这那前共]|全部|上述|其余) ?$")


class Mismatch(NamedTuple):
    held: Figure  # The passage's figure with the same digits.
    fault: str  # What the claim has wrong. Empty: it may be right, and code cannot tell.


def mismatch(claimed: Figure, sentence: str, held: Sequence[Figure]) -> Mismatch | None:
    """How the claimed figure differs from one with the same digits, if there is such a one."""
    found = []
    for other in (each for each in held if each.amounts and claimed.amounts and not each.exact):
        if same_size(claimed, other):
            is_opposed = claimed.lead.direction * other.lead.direction < 0 or (
                other.lead.minus and _GAIN.search(fold(sentence[: claimed.start]))
            )
            is_in_words = claimed.lead.minus != other.lead.minus and not is_opposed
            found.append(Mismatch(other, "" if is_in_words else "sign or direction"))
        elif times := _same_digits(claimed, other):
            is_rate = claimed.amounts[0].unit.dimension in RATES and other.amounts[0].unit == BARE
            is_open = is_rate if times == 1 else times in OMITTED_SCALES and scale_of(claimed) > 1
            may_be_grouped = times == 1000 and not other.mark and _DOTTED.search(other.text)
            kind = "unit" if times == 1 and not other.barred | claimed.barred else "scale"
            is_unsure = may_be_grouped or (other.unplaced and is_open)
            found.append(Mismatch(other, "" if is_unsure else kind))
    return min(found, key=lambda each: bool(each.fault), default=None)


def shown(figure: Figure) -> str:
    return f"{figure.text} ({figure.note})" if figure.note else figure.text


def is_a_name(figure: Figure, sentence: str) -> bool:
    """Whether it is part of a name and measures nothing, as in ISO 27001 or 5G."""
    before = sentence[: figure.start][-30:]
    is_joined = figure.name or re.match(r"(?!st|nd|rd|th|s\b)[A-Za-z]", sentence[figure.end :])
    is_named = _NAMED.search(before) and not any(find_dates(f"{before[-12:]}1, 2000"))
    is_year = len(figure.text) == 4 and not before.rstrip()[-2:].isupper()
    return bool((is_joined or (is_named and not is_year)) and re.fullmatch(r"[\d.]+", figure.text))


def is_a_time(figure: Figure) -> bool:
    return bool(figure.dates) or (figure.exact and 1900 <= figure.amounts[0].value <= 2100)


def counts_from_today(figure: Figure, sentence: str) -> bool:
    """As in "14 months ago", which depends on the date and stands in no passage."""
    is_a_span = any(a.unit.dimension == "time" and a.value <= 200 for a in figure.amounts[:1])
    return is_a_span and bool(_AGO.match(sentence, figure.end))


def is_worked_out(figure: Figure) -> bool:
    """Whether it is a rank, small count or rough share, which a writer finds without a sum."""
    if figure.dates or figure.years or figure.text.endswith("fold"):
        return False
    value, _, unit = figure.amounts[0]
    if any(map(str.isdigit, figure.text)):
        is_plain = unit.dimension in ("", "time") and scale_of(figure) == 1
        return is_plain and value in range(_LARGEST_COUNT + 1) and "." not in figure.text
    is_rough = figure.lead.bound and unit.dimension not in CURRENCIES and value <= 100
    return bool(is_rough) or (unit.dimension in ("", "time") and value <= 20)


def is_the_writers_count(figure: Figure, sentence: str) -> bool:
    """Whether a small number reads as the writer's own: "three", "all 3", or a row's rank."""
    before = sentence[: figure.start]
    is_spelled = not any(map(str.isdigit, figure.text))
    return is_spelled or not before.strip("| ") or bool(_POINTED_AT.search(before))


def has_a_rival(claimed: Figure, sentence: str, text: str, held: Sequence[Figure]) -> bool:
    """Whether a passage has another figure in its place: "three plants" for "7 plants"."""
    is_own = not claimed.text[-1].isdigit() or _POINTED_AT.search(sentence[: claimed.start])
    stated, place = read_figures(sentence), _place_of(claimed, sentence)
    return any(
        len(place & _place_of(other, text))
        > bool(is_own or any(same_size(f, other) for f in stated))
        for other in held
        if other.required and other.amounts and not is_a_time(other)
    )


def _place_of(figure: Figure, text: str) -> set[str]:
    """What a figure counts: the word on each side of it, its unit and its column's name."""
    before = stems(text[max(0, figure.start - 20) : figure.start].rpartition("|")[2])[-1:]
    after = stems(re.split("[|;]", text[figure.end : figure.end + 20])[0])[:1]
    units = [amount.unit.dimension for amount in figure.amounts[:1] if amount.unit != BARE]
    return {*before, *after, *units, *stems(figure.label)}


def _same_digits(claimed: Figure, held: Figure) -> float:
    """The power of ten by which the claim exceeds a figure with its digits, or else 0."""
    stated, value = claimed.amounts[0], held.amounts[0].value
    if not stated.value or not value or claimed.exact:
        return 0
    times = 10.0 ** round(math.log10(stated.value / value))
    digits = significant_digits(claimed)
    if digits < 3 and max(times, 1 / times) not in (1, *OMITTED_SCALES):
        return 0
    is_near = digits > 1 and rounds_to(value * times, stated, "")
    return times if is_near or math.isclose(value * times, stated.value) else 0
