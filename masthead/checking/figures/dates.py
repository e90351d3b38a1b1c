"""Dates in English, Chinese and digits, read as year, month and day."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from masthead.checking.figures.numerals import read_chinese


class Date(NamedTuple):
    """Zero stands for a part that was not written."""

    year: int = 0
    month: int = 0
    day: int = 0


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FULL = "January|February|March|April|May|June|July|August|September|October|November|December"
_SHORT = "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept|Sep|Oct|Nov|Dec"
_MONTH = rf"(?P<month>{_FULL}|{_FULL.upper()}|{_SHORT})\b(?:(?<!\w{{5}})(?<!May)\.(?= \d))?"
_NTH = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
_TH = "(?:st|nd|rd|th)?"
_DAYS = rf"(?P<day>{_NTH}){_TH}(?:(?: ?[-–] ?| (?:to|and) )(?P<until>{_NTH}){_TH})?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d|[.,]\d)"
_HAN = "[零一二三四五六七八九十]"
_IN_DIGITS = (
    rf"(?=\d)(?<![\d.,])(?P<year>[12]\d{{3}})([-/.])(?P<month>1[0-2]|0?[1-9])\2(?P<day>{_NTH})"
    r"(?:T[\d:.]+Z?)?",
    rf"(?=\d)(?<![\d.,])(?P<day>{_NTH})([-/.])(?P<either>{_NTH})\2{_YEAR}",
    r"(?=\d)(?<![\d.,])(?P<year>[12]\d{3})-(?P<month>0[1-9]|1[0-2])(?![\d-])",
)
_IN_ENGLISH = (
    rf"(?=\d)(?<![\w.,$]){_DAYS}(?:(?: day)? of | |-){_MONTH}(?![a-z]| {_NTH})"
    rf"(?:(?:,? |-){_YEAR})?",
    rf"{_MONTH} (?:the )?{_DAYS}(?![\w%]|[.,]\d{{1,3}}\b| (?:[mb]illion|per ?cent))"
    rf"(?: ?,? ?{_YEAR})?",
    rf"{_MONTH},? (?:of )?{_YEAR}",
    rf"(?P<month>{_FULL})\b",
)
_IN_CHINESE = (
    rf"(?:(?P<year>\d{{3,4}}|{_HAN}{{4}}) ?年 ?)?(?<![\d.])"
    rf"(?P<month>1[0-2]|0?[1-9]|十[一二]?|(?<!{_HAN}){_HAN}) ?月"
    rf"(?: ?(?P<day>{_NTH}|{_HAN}{{1,3}}) ?(?:[日号]?[至到~–-](?P<until>{_NTH}))?[日号])?",
)
# Most texts have no date of a given family, which a far cheaper pattern can tell.
_FAMILIES = [
    (re.compile(sign), [re.compile(form) for form in forms])
    for sign, forms in (
        (r"[-/.]\d\d?[-/.]\d|-[01]\d", _IN_DIGITS),
        (_MONTH, _IN_ENGLISH),
        ("月", _IN_CHINESE),
    )
]


def find_dates(text: str) -> Iterator[tuple[int, int, tuple[Date, ...]]]:
    """Each date's span, with its readings: 01/02/2024 has two. `text` must be folded."""
    taken = bytearray(len(text))
    for form in (form for sign, forms in _FAMILIES if sign.search(text) for form in forms):
        for found in form.finditer(text):
            start, end = found.span()
            if any(taken[start:end]):
                continue
            parts = {name: _number(part) for name, part in found.groupdict().items() if part}
            year, day = parts.get("year", 0), parts.get("day", 0)
            if "either" in parts:
                readings = (Date(year, parts["either"], day), Date(year, day, parts["either"]))
                dates = tuple(date for date in readings if date.month <= 12)
            else:
                dates = (Date(year, parts["month"], day),)
            if not dates or _is_span_of_years(found, year):
                continue
            taken[start:end] = b"\1" * (end - start)
            yield start, end, dates
            if "until" in parts:
                yield start, end, (dates[0]._replace(day=parts["until"]),)


def _is_span_of_years(found: re.Match[str], year: int) -> bool:
    """Whether it reads like 2008-09, which far more often means two years than September."""
    return found[0] == f"{year}-{(year + 1) % 100:02}"


def _number(part: str) -> int:
    if part[:3].lower() in _MONTHS:
        return _MONTHS.index(part[:3].lower()) + 1
    return int(read_chinese(part).value)
