"""Whether a text carries a figure: as written, converted or honestly rounded."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from masthead.checking.figures.dates import Date
from masthead.checking.figures.quantities import Amount, Figure, read_figures
from masthead.checking.figures.surroundings import MEASURE_WORD, implied_readings
from masthead.checking.figures.units import BARE, PERCENT, POINTS
from masthead.wording import FALL, fold

_FOOTNOTE = re.compile(r"(?<=[^\s|])\[\d{1,3}\]")
_NEGATIVE = re.compile(rf"{FALL}|\b(?:below|lower|less|deficit|negative)\b|\(\d|[低减降跌负]", re.I)
_RUN_TOGETHER = re.compile(r"\d[ /]\d|^\d+,\d\d?$|\d (?:in|out of) \d")


class Figures:
    """The figures of one text, such as a passage."""

    def __init__(self, text: str) -> None:
        text = _FOOTNOTE.sub(" ", text)
        found = with_implied(read_figures(text), text)
        found = [figure for figure in found if not _is_idiom(figure, text)]
        self.figures = [*found, *(part for figure in found for part in _parts(figure, text))]
        self._dates = {date for figure in found for date in figure.dates}
        self._speaks_of_a_fall = bool(_NEGATIVE.search(fold(text)))
        self._values = {a.value for figure in self.figures for a in figure.amounts}

    def carries(self, claimed: Figure, context: str = "") -> bool:
        """`context` is the sentence that states the figure."""
        if claimed.dates:
            return any(map(self._has_date, claimed.dates))
        if any(year in self._values for year in claimed.years if year >= 1000):
            return True
        return any(
            _same_size(claimed, held)
            and self._same_sign(claimed, held, context)
            and not _is_other_side(claimed, held)
            for held in self.figures
        )

    def contradicts(self, claimed: Figure) -> bool:
        """Whether it has the same name with another number: GPT-4 for GPT-5."""
        return any(held.name == claimed.name for held in self.figures) and not self.carries(claimed)

    def _has_date(self, claimed: Date) -> bool:
        # Sources often give the year once, and then only the day.
        years = (claimed.year, 0) if claimed.year in self._values else (claimed.year,)
        return any(
            held.month == claimed.month
            and claimed.day in (0, held.day)
            and (not claimed.year or held.year in years)
            for held in self._dates
        )

    def _same_sign(self, claimed: Figure, held: Figure, context: str) -> bool:
        if claimed.lead.direction * held.lead.direction < 0:
            return False
        if claimed.lead.minus == held.lead.minus:
            return True
        if claimed.lead.minus:
            return self._speaks_of_a_fall
        return bool(_NEGATIVE.search(fold(context)))


@lru_cache(maxsize=512)
def figures_of(text: str) -> Figures:
    return Figures(text)


def missing(figures: Iterable[Figure], context: str, texts: Iterable[str]) -> list[Figure]:
    """Those of a sentence's figures that need evidence, and that none of the texts carries."""
    wanted = [figure for figure in figures if figure.required or figure.name]
    held = []
    for text in texts:
        if not wanted:
            break
        held.append(figures_of(text))
        wanted = [figure for figure in wanted if not held[-1].carries(figure, context)]
    return [f for f in wanted if f.required or any(each.contradicts(f) for each in held)]


def with_implied(figures: list[Figure], header: str) -> list[Figure]:
    """Bare numbers, also read in the scale or unit that a table's header gives them."""
    readings = implied_readings(header) if figures else []
    widened = []
    for figure in figures:
        implied = tuple(
            Amount(amount.value * scale, amount.step * scale, amount.unit if unit == BARE else unit)
            for amount in figure.amounts[:1]
            for scale, unit in readings
            if figure.text[-1].isdigit()
        )
        widened.append(figure._replace(amounts=figure.amounts + implied) if implied else figure)
    return widened


def _is_idiom(figure: Figure, text: str) -> bool:
    """The 一 of 之一 or 统一, which counts nothing."""
    if figure.text != "一" or text.endswith("第", 0, figure.start):
        return False
    return not MEASURE_WORD.match(fold(text), figure.end)


def _parts(figure: Figure, text: str) -> Iterator[Figure]:
    """Numbers within a figure that a claim may use alone: a date's year, or cells run together."""
    label = figure._replace(dates=(), exact=True)
    for date in figure.dates:
        if date.year:
            yield label._replace(amounts=(Amount(date.year),))
    in_a_csv_line = re.search(r"\S,$", text[max(0, figure.start - 2) : figure.start])
    if figure.amounts and (in_a_csv_line or _RUN_TOGETHER.search(figure.text)):
        parts = re.findall(r"\d+(?:\.\d+)?", figure.text)
        yield label._replace(amounts=tuple(Amount(float(part)) for part in parts))
    for value, step, unit in figure.amounts[:1]:
        if unit == BARE and 0 < value < 1:
            yield figure._replace(amounts=(Amount(value * 100, step * 100, PERCENT),))


def _same_size(claimed: Figure, held: Figure) -> bool:
    exact = held.exact or not held.required or (claimed.exact and not claimed.lead.bound)
    for stated in claimed.amounts:
        for source in held.amounts:
            value = source.value
            converted = False
            if stated.unit.dimension == source.unit.dimension:
                converted = stated.unit != source.unit
                if converted:
                    sign = -1 if held.lead.minus else 1
                    value = abs(source.unit.convert(sign * value, stated.unit))
            elif BARE not in (stated.unit, source.unit) or _is_rate(stated) or _is_rate(source):
                continue
            elif stated.value < 10 and stated.unit != BARE and not held.required:
                continue  # "Both" and "second" do not carry "2 weeks".
            elif stated.value < 10 and stated.step >= 1 and stated.value != value:
                continue  # "4 countries" is no rounding of "4.2 km".
            if math.isclose(stated.value, value, rel_tol=1e-13 if exact else 1e-11):
                return True
            if not exact and rounds_to(value, stated, claimed.lead.bound, converted=converted):
                return True
    return False


def _is_other_side(claimed: Figure, held: Figure) -> bool:
    """A source's "more than 500" does not carry "fewer than 500"."""
    return {claimed.lead.bound, held.lead.bound} == {"<", ">"}


def _is_rate(amount: Amount) -> bool:
    return amount.unit.dimension in (PERCENT.dimension, POINTS.dimension)


def rounds_to(value: float, stated: Amount, bound: str, *, converted: bool = False) -> bool:
    """Whether `stated` is a fair rounding of `value`. A hedge such as "about" allows more."""
    if not value or not stated.value or not stated.step:
        return value == stated.value
    gap = abs(value - stated.value) * (1 - 1e-9)
    error = gap / value
    digits = str(round(stated.value / stated.step))
    significant = digits.rstrip("0")
    coarse = stated.step * 10 ** (len(digits) - len(significant))
    if bound in (">", "<"):
        if (value > stated.value) == (bound == ">"):
            return gap < coarse * (1 - 1e-6) and error <= 0.2
        if not converted:
            return False
    if gap <= stated.step / 2:
        return error <= (0.25 if bound else 0.15)
    if gap <= coarse / 2:
        return error <= (0.15 if bound else 0.05 if len(significant) > 1 or converted else 0.02)
    return converted and gap <= coarse and error <= 0.02
