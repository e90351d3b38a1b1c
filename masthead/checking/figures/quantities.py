"""Finds the figures of a text, and every way in which each may honestly be read."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from masthead.checking.figures import numerals
from masthead.checking.figures.dates import Date, find_dates
from masthead.checking.figures.numerals import CHINESE, CHINESE_SCALE, DIGITS, Number
from masthead.checking.figures.surroundings import (
    MEASURE_WORD,
    Lead,
    read_denominators,
    read_lead,
    read_tail,
)
from masthead.checking.figures.units import BARE, PERCENT, Unit, any_of
from masthead.numbers import decimal_mark
from masthead.wording import fold


class Amount(NamedTuple):
    value: float
    step: float = 1.0
    unit: Unit = BARE


class Figure(NamedTuple):
    start: int
    end: int
    text: str
    amounts: tuple[Amount, ...] = ()  # Without their sign. The likeliest reading is first.
    dates: tuple[Date, ...] = ()
    lead: Lead = Lead()
    years: range = range(0)  # A decade or century, which any of its years carries.
    mark: str = ""  # The decimal mark that it was read with, if its text shows one.
    name: str = ""  # The letters before it, if it is part of a name such as GPT-4.
    exact: bool = False  # A year or a label, which is never rounded.
    # "One of", "second" or 一些 may carry a claim's figure, but need no evidence themselves.
    required: bool = True
    note: str = ""  # The words of its table that give it a scale or unit, such as "$m".
    barred: frozenset[str] = frozenset()  # Dimensions in which only the note's reading counts.
    label: str = ""  # Of a cell: its column's header, or the name before it.
    unplaced: bool = False  # It may have a scale that code has not found.

    @property
    def is_small_count(self) -> bool:
        """Whether it is a whole number up to ten with no unit, as in "three reasons"."""
        if self.dates or self.years:
            return False
        value, _, unit = self.amounts[0]
        return unit == BARE and value <= 10 and value % 1 == 0 and not self.text.endswith("fold")


_PART = rf"half(?!-)|halves|quarters?|(?:{any_of(list(numerals.ORDINALS)[2:10])})s?"
_DENOMINATORS = {"half": 2, "halve": 2, "quarter": 4, **numerals.ORDINALS}
_COUNT = rf"(?:\d{{1,4}}(?:,000)?|{numerals.CARDINAL})"
_MIXED = rf"{DIGITS}\ ?[多余]?{CHINESE_SCALE}{{1,3}}"
_IN_DIGITS = rf"""
    (?P<decade>(?P<century>\d\d|[一二十八九]{{1,3}})\ ?世纪\ ?
        (?P<tens>\d0|[一二三四五六七八九]十)\ ?年代)
    |(?P<slash>(?<![\d/.])\d{{1,2}}/\d{{1,4}}(?![\d/]|[.,]\d))
    |(?P<glyph>\d{{0,3}}[¼-¾⅐-⅞])
    |(?P<dotted>(?!\d{{1,3}}(?:\.\d{{3}})+(?!\d))\d{{1,4}}(?:\.\d{{1,4}}){{2,5}})
    |(?P<share>(?P<of>[百千]|{CHINESE}|\d{{1,4}})分之(?P<parts>{CHINESE}|\d{{1,4}}(?:\.\d{{1,4}})?))
    |(?P<tenths>[一二两三四五六七八九\d]成[一二三四五六七八九]?(?![为立员本功果长熟分绩就都])|一半|半数|过半)
    |(?P<mixed>{_MIXED}(?:\d{{1,4}}{CHINESE_SCALE}{{1,2}}){{0,3}}(?:\d{{1,4}}(?![\d.年%]))?)
    |(?P<digits>{DIGITS})
    |(?P<chinese>{CHINESE})"""
_IN_WORDS = rf"""
    (?P<ratio>(?P<some>{_COUNT})\ (?:in|out\ of)\ (?:every\ )?(?P<all>{_COUNT})(?![\d%]|[.,]\d))\b
    |(?P<fraction>(?!\w+ty-)(?:(?P<count>an?|{numerals.CARDINAL})[- ])(?P<part>{_PART})
        |half(?!\ an?\ \w+ion))\b
    |(?P<ordinal>{numerals.ORDINAL}|{any_of(numerals.MULTIPLES)})\b
    |(?P<cardinal>{numerals.CARDINAL})(?:fold)?\b"""
# The lookaheads let the scan pass quickly over text that cannot start a number.
_NUMBER = re.compile(
    rf"""(?<![a-z\d])(?=\d|a\ |zer|one|tw|th[ior]|f[io][frvu]|s[ie][xvcn]|eig|nin|ten|ele
    |hal|bot|d[oe]|pai|tri|qua|cen)(?:{_IN_WORDS})
    |(?=[\d.¼-¾⅐-⅞零一二两三四五六七八九十百千万亿半过])(?:{_IN_DIGITS})""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME = re.compile(r"(?:(?<![A-Za-z])([A-Za-z]{1,12})|\b([A-Z][A-Za-z]*[A-Z])-)$")
_NOT_A_NAME = frozenset({"fy", "q", "x", "c", "ad", "no", "top"})
_RANGE = re.compile(r" ?(?:[-–—~/至到、和或]|to|and|or|through) ?")
_CENTURY = re.compile(r"(?:st|nd|rd|th)?[- ]?(?:centur|世纪)", re.IGNORECASE)
_DECADE = re.compile(r"'?s\b| ?年代")
_RANK = re.compile(r"[- ](?:\w+est|most|centur\w+|quarter|place)\b")
_RANKED = re.compile(r"\b(?:rank(?:s|ed|ing)?|finished|placed) $", re.IGNORECASE)
_FISCAL_YEAR = re.compile(r"\bFY ?'?$")
# As in "rose by a quarter since", but not "raised by a third party".
_ENDS_A_CHANGE = re.compile(r"[.,;)]|$| (?:to|in|from|since|between|over|after|during|and|last)\b")
_SHARE_OF = re.compile(r" (?:of|the|its|their|all)\b")
_OF_A_WHOLE = re.compile(r" of (?!(?:the |this |fiscal |FY)?(?:year|20\d\d))")
_NOT_A_SHARE = re.compile(r"(?:first|second|latter|last|other|[a-z]+ern|upper|lower)[- ]$")
_KNOWN_ALREADY = re.compile(
    r"(?:\b(?:the|these|those|all) |[这那此上前后数几]|上述)$", re.IGNORECASE
)
_IN_MONTH = re.compile(r"\b(?:in|since|until|by|from|early|late|last)[ -]$", re.IGNORECASE)
_ENUMERATOR = re.compile(r"[1-9][)）] ?[^\W\d]")
_BEFORE_AN_ENUMERATOR = re.compile(r"(?:^|[:;,：；，。]|\band|\bor) ?[(（]?$")
_FRACTION_STEP = 5.0  # "A third" stands for anything from 31% to 36%.


def read_figures(text: str, mark: str = "") -> list[Figure]:
    """The figures of plain text, in order. `mark` is its decimal mark, if that is known."""
    folded = fold(text)
    figures = []
    undated = list(folded)
    for start, end, dates in find_dates(folded):
        required = not folded[start:end].isascii() or not folded[start:end].isalpha()
        required = required or bool(_IN_MONTH.search(folded, max(0, start - 7), start))
        figures.append(Figure(start, end, text[start:end], dates=dates, required=required))
        undated[start:end] = "\0" * (end - start)
    numbers = _numbers("".join(undated), text, mark or decimal_mark(folded))
    figures += _join_ranges(list(numbers), folded)
    return sorted(figures, key=lambda figure: figure.start)


def _numbers(text: str, original: str, mark: str) -> Iterator[Figure]:
    position = 0
    while found := _NUMBER.search(text, position):
        figure = _read(found, text, position, mark)
        position = figure.end
        yield figure._replace(text=original[figure.start : figure.end])


def _read(found: re.Match[str], text: str, floor: int, mark: str) -> Figure:
    start, end = found.span()
    lead = read_lead(text, floor, start)
    figure = Figure(start - lead.length, end, "", lead=lead, mark=mark)
    kind = found.lastgroup
    if kind == "decade":
        century, tens = (numerals.read_chinese(found[part]).value for part in ("century", "tens"))
        year = int((century - 1) * 100 + tens)
        return figure._replace(amounts=(Amount(year),), years=range(year, year + 10), exact=True)
    if kind == "dotted":
        label = sum(int(part) * 1e-4**place for place, part in enumerate(found[0].split(".")))
        return figure._replace(amounts=(Amount(label),), exact=True)
    if kind in ("ratio", "fraction", "slash", "glyph", "share", "tenths"):
        if share := _read_share(found, text):
            is_change = bool(lead.direction and _ENDS_A_CHANGE.match(text, end))
            return figure._replace(amounts=share[0], required=share[1] or is_change)
        # Not a share after all, as in "12 in 2019" or "24/7": its first number stands alone.
        first = found["some"] or found[0].partition("/")[0]
        found = _NUMBER.match(text, start, start + len(first)) or found
        kind, end = found.lastgroup, found.end()
    if kind == "digits":
        number = numerals.read_number(found[0], mark)
    elif kind in ("mixed", "chinese"):
        number = numerals.read_chinese(found[0])
    else:
        number = numerals.read_english(found[0].lower().removesuffix("fold"))
    return _with_surroundings(figure._replace(end=end), found, number, text)


def _read_share(found: re.Match[str], text: str) -> tuple[tuple[Amount, ...], bool] | None:
    """A fraction as a percentage and as a number, and whether it needs evidence."""
    required = True
    step = _FRACTION_STEP
    if found["share"]:
        some, whole = (numerals.read_chinese(found[part]) for part in ("parts", "of"))
        top, bottom = some.value, whole.value
        step = some.step if bottom == 100 else step
    elif found["tenths"]:
        digits = found[0].replace("成", "")
        top, bottom = (1, 2) if "半" in digits else (_count(digits), 10 ** len(digits))
        step = 1 if bottom == 100 else step
    elif found["glyph"]:
        return (Amount(int(found[0][:-1] or 0) + unicodedata.numeric(found[0][-1]), 0.01),), True
    elif found["fraction"]:
        top = _count(found["count"] or "a") or 1
        bottom = _DENOMINATORS[(found["part"] or "half").lower().rstrip("s")]
        if found[0].endswith(" quarters") and not _OF_A_WHOLE.match(text, found.end()):
            return (Amount(top), Amount(25 * top, step, PERCENT)), True  # Of a year, most often.
        required = 1 < top < bottom or bool(_SHARE_OF.match(text, found.end()))
        if _NOT_A_SHARE.search(text, max(0, found.start() - 12), found.start()):
            required = False
    else:
        sides = found[0].split("/") if found["slash"] else (found["some"], found["all"])
        top, bottom = map(_count, sides)
        if top >= bottom or (bottom > 100 and bottom % 500) or (bottom == 2000 and found["ratio"]):
            return None
    if not bottom:
        return (Amount(top),), True
    share = 100 * top / bottom
    step = min(step, share / 5) if step == _FRACTION_STEP else step
    return (Amount(share, step, PERCENT), Amount(share / 100, step / 100)), required


def _count(written: str) -> float:
    if written[0].isdigit() or not written.isascii():
        return numerals.read_chinese(written).value
    return numerals.read_english(written).value


def _with_surroundings(figure: Figure, found: re.Match[str], number: Number, text: str) -> Figure:
    """Adds what stands around a number: its scale, its unit, and whether it is a figure at all."""
    start, end = found.span()
    written, value = found[0], number.value
    bare = figure._replace(amounts=(Amount(*number),), exact=True)
    if _CENTURY.match(text, end) and value <= 22:
        return bare._replace(years=range(int(value - 1) * 100, int(value) * 100 + 1))
    if found["ordinal"]:
        ranked = value > 1 and written.lower() not in numerals.MULTIPLES
        is_place = _RANK.match(text, end) or _RANKED.search(text, max(0, start - 10), start)
        return bare._replace(required=ranked and bool(is_place))
    if len(written) == 2 and _FISCAL_YEAR.search(text, max(0, start - 4), start):
        return bare._replace(amounts=(Amount(2000 + value), Amount(1900 + value), Amount(value)))
    if value % 10 == 0 and value >= 20 and not figure.lead.units and _DECADE.match(text, end):
        year = int(value if value > 100 else value + 1900)
        years = range(year, year + (100 if year % 100 == 0 else 10))
        return bare._replace(amounts=(Amount(year), Amount(value)), years=years)
    if _ENUMERATOR.match(text, start) and _BEFORE_AN_ENUMERATOR.search(
        text, max(0, start - 6), start
    ):
        return bare._replace(required=False)
    tail = read_tail(text, end, figure.lead.units)
    named = None if figure.lead.length else _NAME.search(text, max(0, start - 14), start)
    name = (named[1] or named[2]).lower() if named and found["digits"] else ""
    if name and name not in _NOT_A_NAME and not tail.length:
        return bare._replace(name=name, required=len(written) > 2)
    counted = bool(MEASURE_WORD.match(text, end))
    is_year = len(written) == 4 and 1000 <= value <= 2100 and not re.search("[十百千]", written)
    if is_year and not figure.lead.units and text[end : tail.end].strip() in ("", "年"):
        return bare._replace(exact=not counted)
    if text.endswith("民国", 0, start):
        return bare._replace(amounts=(Amount(value), Amount(value + 1911)))
    amounts = tuple(
        Amount(number.value * scale, number.step * scale, unit) for scale, unit in tail.readings
    )
    amounts += tuple(
        Amount(size, step, Unit(f"{unit.dimension}/{per.dimension}", unit.factor / per.factor))
        for size, step, unit in amounts[:1]
        for per in read_denominators(text, start, tail.end)
    )
    required = True
    if found["cardinal"] or found["chinese"]:
        required = _is_a_count(found, value, text, bool(tail.length), counted)
    lead = figure.lead._replace(bound=tail.bound or figure.lead.bound)
    if found["mixed"] and re.search("[多余]", written):
        lead = lead._replace(bound=">")
    return figure._replace(end=tail.end, amounts=amounts, lead=lead, required=required)


def _is_a_count(found: re.Match[str], value: float, text: str, unit: bool, counted: bool) -> bool:
    """Whether a number in words states a quantity, unlike "one of", "the two", 十分 or 四川."""
    start, written = found.start(), found[0]
    if value <= 10 and _KNOWN_ALREADY.search(text, max(0, start - 6), start):
        return False
    if found["cardinal"]:
        return value > 1 or (unit and text.startswith((" per", "%"), found.end()))
    if value <= 1 or written[0] in "百千万亿" or text.endswith(("数", "几"), 0, start):
        return False
    if text.endswith("第", 0, start):
        return text.startswith(("大", "位", "名", "届", "季"), found.end())
    if not re.search("[十百千万亿点]", written):
        return len(written) == 1 and (unit or counted) and text[found.end()] not in "周天"
    return unit or counted or len(written) > 2 or written[-1] in "万亿"


def _join_ranges(figures: list[Figure], text: str) -> list[Figure]:
    """Completes the ends of ranges: "$3-5 million" starts at $3 million, "1914-18" ends in 1918."""
    for place in range(len(figures) - 1, 0, -1):
        low, high = figures[place - 1], figures[place]
        if not _RANGE.fullmatch(text, low.end, high.start) or low.years or high.years:
            continue
        first, last = low.amounts[0], high.amounts[0]
        if low.exact:
            if first.value >= 1000 and len(high.text.rstrip("年")) == 2:
                year = Amount(first.value // 100 * 100 + last.value)
                figures[place] = high._replace(amounts=(year, *high.amounts), exact=True)
                continue
            if high.exact:
                continue
        scale = scale_of(high) if scale_of(low) == 1 else 1
        lent = tuple(
            Amount(
                own.value * times, own.step * times, other.unit if own.unit == BARE else own.unit
            )
            for times in (scale, 1)
            for own in low.amounts
            for other in high.amounts
            if BARE in (own.unit, other.unit) or own.unit == other.unit
        )
        figures[place - 1] = low._replace(amounts=tuple(dict.fromkeys(lent + low.amounts)))
    return figures


def scale_of(figure: Figure) -> float:
    """The scale that is written in a figure: a million for "$1.2m"."""
    digits = re.search(DIGITS, fold(figure.text), re.VERBOSE)
    if digits:
        written = numerals.read_number(digits[0], figure.mark).value
        return figure.amounts[0].value / written if written else 1
    return figure.amounts[0].step if figure.amounts[0].step >= 1000 else 1
