"""Values as people type them: durations, dates, lists, addresses and names."""

import calendar
import re
from collections.abc import Iterable
from datetime import date, datetime
from urllib.parse import urlsplit

from masthead.phrases import Phrase
from masthead.providers.search.filters import domain_of
from masthead.text import one_line

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LONGEST = 3650 * _SECONDS["d"]
_UNIT = "s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?"
_SPAN = rf"(\d+(?:\.\d+)?) ?({_UNIT})(?![a-z]) ?"
_DATE = re.compile(r"(\d{4})年?(?:[-/. ]?(\d\d?)月?(?:[-/. ]?(\d\d?)日?)?)?")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*")


def seconds(value: object) -> float:
    """Read a duration such as "90s", "10m", "1h30m", "7 days" or a number of seconds."""
    text = _short(value).lower()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        text += "s"
    spans = re.findall(_SPAN, text) if re.fullmatch(f"(?:{_SPAN})+", text) else []
    total = sum(float(number) * _SECONDS[unit[0]] for number, unit in spans)
    if not 0 < total <= _LONGEST:
        raise ValueError(
            Phrase(
                "not_a_duration",
                f"'{_short(value)}' is not a duration such as 90s, 10m, 2h or 7d",
                given=_short(value),
            )
        )
    return total


def first_day(value: object) -> date:
    return _days(value)[0]


def last_day(value: object) -> date:
    return _days(value)[1]


def split(lists: Iterable[str]) -> tuple[str, ...]:
    parts = (part.strip() for text in lists for part in re.split("[,;，、]", text))
    return tuple(dict.fromkeys(filter(None, parts)))


def listed(value: object) -> object:
    """Split a string, or each string of a list, at its commas."""
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
        return split(items)
    return value


def one_or_more(value: object) -> object:
    """Turn a single string into a list of one, without splitting it at commas."""
    return (value,) if isinstance(value, str) else value


def lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def tokens(value: object) -> object:
    """A number as people type it, such as 200000, 200,000, 200k or 1.5M, or the word "all"."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"[\s,_]", "", value.lower())
    if found := re.fullmatch(r"(\d{1,12}(?:\.\d+(?=[km]))?)([km]?)", text):
        return int(float(found[1]) * {"": 1, "k": 10**3, "m": 10**6}[found[2]])
    if text != "all":
        raise ValueError(
            Phrase("not_tokens", "give a number of tokens, such as 200000 or 200k, or the word all")
        )
    return text


def domain(text: str) -> str:
    host = domain_of(text)
    if not _HOST.fullmatch(host):
        raise ValueError(
            Phrase(
                "not_a_site",
                f"'{_short(text)}' is not a domain such as example.org",
                given=_short(text),
            )
        )
    return host


def web_address(text: str) -> str:
    url = text.strip()
    try:
        parts = urlsplit(url)
        sound = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable():
        raise ValueError(
            Phrase(
                "not_an_address",
                "should be a whole address that starts with http:// or https://",
                given=_short(text),
            )
        )
    return url


def project_name(text: str) -> str:
    name = text.strip()
    if not name or len(name) > 100 or not name.isprintable():
        raise ValueError(
            Phrase("bad_project", "a project's name has 1 to 100 characters, on one line")
        )
    return name


def _days(value: object) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    if isinstance(value, date):
        day = value.date() if isinstance(value, datetime) else value
        return day, day
    problem = Phrase(
        "bad_date",
        f"'{_short(value)}' is not a date such as 2025-03-31, 2025-03 or 2025",
        given=_short(value),
    )
    if not (parts := _DATE.fullmatch(_short(value))):
        raise ValueError(problem)
    year, month = int(parts[1]), int(parts[2] or 12)
    try:
        last = date(year, month, int(parts[3] or calendar.monthrange(year, month)[1]))
        return date(year, int(parts[2] or 1), int(parts[3] or 1)), last
    except ValueError:
        raise ValueError(problem) from None


def _short(value: object) -> str:
    return one_line(str(value), 40) if isinstance(value, str | int | float) else "…"
