"""Dates as metadata spells them, and the date that a document gives itself."""

import re
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = rf"(?P<name>{_MONTHS.replace(' ', '|')})[a-z]*\.?"
_YEAR = r"(?P<year>1[5-9]\d\d|20\d\d)"
# 01/02/2024 is not among them: which number is the month cannot be known.
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"^{_YEAR} ?[-/.年] ?(?P<month>\d\d?)(?!\d)(?: ?[-/.月] ?(?P<day>\d\d?))?",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
        rf"^{_YEAR} {_MONTH}(?: (?P<day>\d\d?)\b)?",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]{_YEAR}\b",
        rf"\b{_MONTH} (?:(?P<day>\d\d?)(?:st|nd|rd|th)?,? )?{_YEAR}\b",
        rf"^{_YEAR}年?$",
    )
]
_WRITTEN = (
    r"(\d{4} ?[-/.年] ?\d\d?(?: ?[-/.月] ?\d\d?)? ?[月日]?"
    r"|(?:\d\d?(?:st|nd|rd|th)? )?[a-z]{3,9}\.?,? (?:\d\d?(?:st|nd|rd|th)?,? )?\d{4})(?!\d|\.\d|%)"
)
_LABEL = (
    r"(?:last )?(?:dated?|issued|published|released|revised|updated|effective|adopted|approved)"
    r"(?: date| on| from| as of)?|(?:issue|publication|release|revision|report) date|date of issue"
    r"|(?:发布|发文|印发|生效|修订|更新|报告|签署)?(?:日期|时间)"
)
_DATELINES = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"(?:^|[.,|·(（–—] ?)[ *_#>-]*(?:{_LABEL})[ *_]*[:：]?[ *_]*{_WRITTEN}(?!;)",
        rf"^[ *_#]*(?:(?:version|revision|rev\.?|v) ?[\d.]+ ?[,|·–—-] )?{_WRITTEN}[ *_]*$",
    )
]


def dateline(opening: str) -> str | None:
    """A date that is labelled as the document's own, or that has a line to itself."""
    found = (match[1] for pattern in _DATELINES for match in pattern.finditer(opening))
    return next(filter(None, map(iso_date, found)), None)


def iso_date(text: str) -> str | None:
    """As much of an ISO date as the text gives: 2024, 2024-05 or 2024-05-09."""
    text = " ".join(text[:100].split())
    found = next(filter(None, (spelling.search(text) for spelling in _SPELLINGS)), None)
    if not found:
        return None
    parts = found.groupdict()
    name = parts.get("name")
    month = _MONTHS.split().index(name.lower()) + 1 if name else parts.get("month")
    try:
        day = date(int(parts["year"]), int(month or 1), int(parts.get("day") or 1))
    except ValueError:
        return None
    return day.isoformat()[: 10 if parts.get("day") else 7 if month else 4]
