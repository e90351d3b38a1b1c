"""Dates as people write them, as ISO text, which SQLite can compare and take apart."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from babel.dates import get_month_names

from masthead.reading.layout.cells import Shown
from masthead.tabular.cells import narrowed

_LANGUAGES = ("pt", "it", "nl", "es", "fr", "de", "en")
_LAST_SHORT_YEAR = 68  # As POSIX has it: 68 is 2068, and 69 is 1969.
_LONGEST = 60
_SERIAL = re.compile(r"[2-5]\d{4}(?:[.,]\d+)?")  # From 1954 to 2064.
_DAY_ZERO = datetime(1899, 12, 30)
_TIME = re.compile(
    r"(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(Z|UTC|[-+]\d\d:?\d\d)?$", re.I
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.I)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?日?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[^\W\d]{3,10})\.?"
_YEAR = r",?[- /](?:de )?(?P<year>\d{4}|\d\d)"
_NAMED = [
    re.compile(f"{_DAY}[- /](?:de )?{_MONTH}{_YEAR}"),
    re.compile(f"{_MONTH}[- ]{_DAY}{_YEAR}"),
]


class WrittenDate(NamedTuple):
    """Both readings of a date: with the day first, and with the month first."""

    day_first: str | None
    month_first: str | None

    @property
    def is_ambiguous(self) -> bool:
        return bool(self.day_first and self.month_first and self.day_first != self.month_first)

    def value(self, day_first: bool) -> str | None:
        return (day_first and self.day_first) or self.month_first or self.day_first


def read_date(cell: str) -> WrittenDate | None:
    if isinstance(cell, Shown):
        return _exactly(cell.value) if isinstance(cell.value, date) else None
    text = _WEEKDAY.sub("", narrowed(cell)) if len(cell) <= _LONGEST else ""
    clock = ""
    if ":" in text and (found := _TIME.search(text)):
        text, clock = text[: found.start()], _clock(*found.groups(""))
    readings = [day and day + clock for day in _days(text)]
    return WrittenDate(*readings) if any(readings) else None


def read_serial(cell: str) -> WrittenDate | None:
    """Read a count of days, such as 45306. A spreadsheet shows that for a date with no format."""
    if not _SERIAL.fullmatch(cell):
        return None
    return _exactly(_DAY_ZERO + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400)))


def day_first_votes(dates: Iterable[WrittenDate]) -> int:
    """Above zero if more of these need the day first than need the month first."""
    return sum((each.month_first is None) - (each.day_first is None) for each in dates)


def _days(text: str) -> tuple[str | None, str | None]:
    if found := _YEAR_FIRST.fullmatch(text):
        day = _iso(found[1], int(found[2]), int(found[3]))
        return day, day
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        day_first = _iso(year, int(second), int(first))
        if mark == ".":  # Those who write dots put the day first. 1.2.10 is a version.
            return day_first if len(year) == 4 or len(text) == 8 else None, None
        return day_first, _iso(year, int(first), int(second))
    for pattern in _NAMED:
        if (found := pattern.fullmatch(text)) and (month := _months().get(found["month"].lower())):
            day = _iso(found["year"], month, int(found["day"]))
            return day, day
    return None, None


def _iso(year: str, month: int, day: int) -> str | None:
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    try:
        return date(century + int(year), month, day).isoformat()
    except ValueError:
        return None


def _clock(hour: str, minute: str, second: str, half: str, zone: str) -> str:
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    offset = f"{zone[:3]}:{zone[-2:]}" if zone[:1] in ("+", "-") else ""
    clock = f" {hours:02}:{minute}:{second or '00'}{offset}"
    return "" if clock == " 00:00:00" else clock


def _exactly(value: date) -> WrittenDate:
    timed = isinstance(value, datetime) and value.time() != time()
    text = value.isoformat().replace("T", " ")[: 19 if timed else 10]
    return WrittenDate(text, text)


@cache
def _months() -> dict[str, int]:
    names = {"sept": 9, "mär": 3, "mrz": 3}
    for language in _LANGUAGES:
        for months in (
            get_month_names("wide", locale=language),
            get_month_names("abbreviated", locale=language),
        ):
            names |= {name.lower().rstrip("."): number for number, name in months.items()}
    return names
