"""Whether a text carries a figure: as written, converted or honestly rounded."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from masthead.checking.figures.dates import Date
from masthead.checking.figures.quantities import Amount, Figure, read_figures
from masthead.checking.figures.surroundings import MEASURE_WORD
from masthead.checking.figures.tables import in_their_table
from masthead.checking.figures.units import BARE, PERCENT, RATES
from masthead.numbers import decimal_mark
from masthead.wording import FALL, fold

OMITTED_SCALES = (1e3, 1e4, 1e6, 1e8, 1e9, 1e12)
_FOOTNOTE = re.compile(r"(?<=[^\s|])\[\d{1,3}\]")
_NEGATIVE = re.compile(
    rf"{FALL}|\b(?:below|lower|less|deficit|negative|outflow)|\(\d|[低减降跌负亏]|流出", re.I
)
_RUN_TOGETHER = re.compile(r"\d[ /]\d|^\d+,\d\d?$|\d (?:in|out of) \d")


class Figures:
    """The figures of one text.

    `elsewhere` holds the notes on scale in the rest of its source, and `mark` its decimal mark.
    """

    def __init__(self, text: str, elsewhere: str, mark: str) -> None:
        text = _FOOTNOTE.sub(lambda mark: " " * len(mark[0]), text)
        self.mark = decimal_mark(text) or mark
        found = in_their_table(read_figures(text, self.mark), text, elsewhere)
        found = [figure for figure in found if not _is_idiom(figure, text)]
        self.figures = [*found, *(part for figure in found for part in _parts(figure, text))]
        self._speaks_of_a_fall = bool(_NEGATIVE.search(fold(text)))
        self._values = {a.value for figure in self.figures for a in figure.amounts}

    def find(self, claimed: Figure, context: str = "") -> Figure | None:
        return next(self.carriers(claimed, context), None)

    def carriers(self, claimed: Figure, context: str) -> Iterator[Figure]:
        """The figures that say what a claimed one says. `context` is the claim's text."""
        return (held for held in self.figures if self._carries(held, claimed, context))

    def contradicts(self, claimed: Figure) -> bool:
        """Whether it has the same name with another number: GPT-4 for GPT-5."""
        return any(held.name == claimed.name for held in self.figures) and not self.find(claimed)

    def _carries(self, held: Figure, claimed: Figure, context: str) -> bool:
        if claimed.dates:
            return any(self._is_day(one, other) for one in claimed.dates for other in held.dates)
        if claimed.years and any(1000 <= a.value in claimed.years for a in held.amounts):
            return True
        # A source's "more than 500" does not carry "fewer than 500".
        is_other_side = {claimed.lead.bound, held.lead.bound} == {"<", ">"}
        is_alike = same_size(claimed, held) and self._same_sign(claimed, held, context)
        return is_alike and not is_other_side

    def _is_day(self, claimed: Date, held: Date) -> bool:
        # Sources often give the year once, and then only the day.
        years = (claimed.year, 0) if claimed.year in self._values else (claimed.year,)
        is_year = not claimed.year or held.year in years
        return is_year and held.month == claimed.month and claimed.day in (0, held.day)

    def _same_sign(self, claimed: Figure, held: Figure, context: str) -> bool:
        if claimed.lead.direction * held.lead.direction < 0:
            return False
        if claimed.lead.minus == held.lead.minus:
            return True
        if claimed.lead.minus:
            return self._speaks_of_a_fall
        return bool(_NEGATIVE.search(fold(context)))


@lru_cache(maxsize=1024)
def figures_of(text: str, elsewhere: str = "", mark: str = "") -> Figures:
    return Figures(text, elsewhere, mark)


def missing(figures: Iterable[Figure], context: str, texts: Iterable[str]) -> list[Figure]:
    """Those of a sentence's figures that need evidence, and that none of the texts carries."""
    wanted = [figure for figure in figures if figure.required or figure.name]
    held = []
    for text in texts:
        if not wanted:
            break
        held.append(figures_of(text))
        wanted = [figure for figure in wanted if not held[-1].find(figure, context)]
    return [f for f in wanted if f.required or any(each.contradicts(f) for each in held)]


def significant_digits(figure: Figure) -> int:
    """A figure with many is unlikely to match another by chance. A year counts as having none."""
    if figure.dates or figure.exact:
        return 3 * any(date.day for date in figure.dates)
    return len(f"{figure.amounts[0].value:f}".replace(".", "").strip("0"))


def _is_idiom(figure: Figure, text: str) -> bool:
    """Whether it is a 一 that counts nothing, as in 之一 or 统一."""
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


def same_size(claimed: Figure, held: Figure) -> bool:
    """Whether they are equal after converting units and fair rounding, whatever their signs."""
    # A cell of 1950 need not be a year.
    is_scaled = bool(held.note or held.barred) and held.exact
    exact = held.exact or not held.required or (claimed.exact and not claimed.lead.bound)
    dimensions = {amount.unit.dimension for amount in held.amounts}
    for stated in claimed.amounts[bool(claimed.barred & dimensions) :]:
        for source in held.amounts[stated.unit.dimension in held.barred :]:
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
            if claimed.is_small_count and not claimed.lead.bound and stated.value != value:
                continue
            if math.isclose(stated.value, value, rel_tol=1e-13 if exact else 1e-11):
                return True
            may_round = not exact or (is_scaled and source != held.amounts[0])
            if may_round and rounds_to(value, stated, claimed.lead.bound, converted=converted):
                return True
    return False


def _is_rate(amount: Amount) -> bool:
    return amount.unit.dimension in RATES


def rounds_to(value: float, stated: Amount, bound: str, *, converted: bool = False) -> bool:
    """Whether `stated` is a fair rounding of `value`. A hedge such as "about" allows more."""
    if not value or not stated.value or not stated.step:
        return abs(value - stated.value) <= (stated.step / 2 if stated.step < 1 else 1e-9)
    if math.isclose(value, stated.value):
        return True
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
        return stated.step < 1 or _is_rate(stated) or error <= (0.25 if bound else 0.15)
    if gap <= coarse / 2 and stated.step >= 1:  # The zero of 4.20 is meant, unlike that of 420.
        return error <= (0.15 if bound else 0.05 if len(significant) > 1 or converted else 0.02)
    return converted and gap <= coarse and error <= 0.02
