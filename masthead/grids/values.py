"""Reads an answer, a model's or the user's, as a value of its column's type."""

import re
from datetime import date
from functools import lru_cache

from masthead.checking.figures.dates import Date, find_dates
from masthead.checking.figures.quantities import Figure, read_figures
from masthead.wording import fold

_ISO_DATE = re.compile(r"([12]\d{3}|0\d{3})(?:-(\d\d?)(?:-(\d\d?))?)?年?")
_YES = frozenset({"yes", "y", "true", "是", "有", "对"})
_NO = frozenset({"no", "n", "false", "否", "不是", "无", "没有"})
_IN_BRACKETS = re.compile(r"\D{0,4}\((\D{0,4}[\d,. ]+%?)\)\D*")  # How accounts write a loss.


def read_yes_or_no(answer: str) -> bool | None:
    word = re.split(r"[\s.,;:。，；：]", fold(answer).strip().lower())[0]
    return True if word in _YES else False if word in _NO else None


def read_date(answer: str) -> Date | None:
    """None if it is no date, or if it could be either of two, like 01/02/2024."""
    text = fold(answer).strip()
    if iso := _ISO_DATE.fullmatch(text):
        readings = {Date(*(int(part or 0) for part in iso.groups()))}
    else:
        readings = {each for _, _, dates in find_dates(text) for each in dates}
    if len(readings) != 1:
        return None
    [found] = readings
    try:
        date(found.year, found.month or 1, found.day or 1)
    except ValueError:
        return None
    return found


def iso_text(day: Date) -> str:
    return "-".join([f"{day.year:04}", *(f"{part:02}" for part in day[1:] if part)])


@lru_cache(maxsize=50_000)
def read_numbers(answer: str) -> tuple[Figure, ...]:
    """One figure for a number, and two for a range. "Two (2) years" is one."""
    figures = [
        each for each in read_figures(answer.replace("(", " ").replace(")", " ")) if each.amounts
    ]
    figures = [each for each in figures if each.required] or figures
    if len(figures) == 2 and figures[0].amounts[0].value == figures[1].amounts[0].value:
        return (figures[1],)
    if len(figures) == 1 and _IN_BRACKETS.fullmatch(answer):
        return (figures[0]._replace(lead=figures[0].lead._replace(minus=True)),)
    return tuple(figures)
