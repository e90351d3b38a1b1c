"""Holds an answer to its quotation: a number or a date must stand in those very words."""

import re
from collections.abc import Sequence
from functools import cached_property

from babel.core import Locale, UnknownLocaleError

from masthead.checking.basis import caption_of, texts_of
from masthead.checking.figures.dates import Date
from masthead.checking.figures.matching import Figures, figures_of, missing
from masthead.checking.figures.numerals import CARDINAL, ORDINAL, read_english
from masthead.checking.figures.quantities import Amount, Figure, read_figures
from masthead.checking.figures.tables import notes_in
from masthead.checking.figures.units import BARE
from masthead.grids.quoting import Quoted, find_quotation
from masthead.grids.values import iso_text, read_date, read_numbers, read_yes_or_no
from masthead.models.evidence import Excerpt
from masthead.models.grid import MAX_VALUE_CHARACTERS, Finding, GridColumnType
from masthead.numbers import decimal_mark, decimal_mark_of_language
from masthead.text import one_line
from masthead.wording import fold

_SHORT_DATE = re.compile(r"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)\2(\d\d)(?![\d/-])")
_SAID_TWICE = re.compile(rf"\b(?:{CARDINAL})\s?\((?P<digits>\d[\d,.]*)\)", re.IGNORECASE)
_ANNIVERSARY = re.compile(
    rf"\b(?:(?P<word>{ORDINAL})(?:\s\(\w+\))?|(?P<digits>\d+)(?:st|nd|rd|th))\sanniversary",
    re.IGNORECASE,
)
_LOOSE_POWER = re.compile(r"(?<![a-z])(k?m)[ ^]([23])\b(?![.,]?\d)")
_HEDGES = {"~": "about", ">": "more than", "<": "less than"}
_SPACES = re.compile(r"[\s_]+")  # A date on a form may be written over a line of underscores.


class Refused(Exception):
    """Why an answer cannot be shown as found. The model is told this when it is asked again."""


class Shown:
    """The passages of one call. They are all of one row's own sources."""

    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self._excerpts = excerpts

    def finding(self, type: GridColumnType, answer: str, quote: str, label: int) -> Finding:
        """Raises Refused unless the quotation is there, and carries the answer's figures."""
        quoted = find_quotation(quote, self._excerpts, label - 1)
        if quoted is None:
            raise Refused("the quotation is not in the sources")
        answer, first = one_line(answer, MAX_VALUE_CHARACTERS), quoted.excerpts[0]
        match type:
            case "number":
                answer = self._number(answer, quoted)
            case "date":
                answer = _date(answer, quoted)
            case "yes/no":
                answer = _yes_or_no(answer)
            case _:
                _require_figures(answer, quoted)
        return Finding(
            answer=answer,
            quote=quoted.words,
            passages=tuple(each.passage.id for each in quoted.excerpts),
            source=first.source.id,
            locator=first.passage.locator,
        )

    def words(self, quote: str) -> str:
        """The quotation as the source has it. Empty if it is not there."""
        quoted = find_quotation(quote, self._excerpts, 0)
        return quoted.words if quoted else ""

    def _number(self, answer: str, quoted: Quoted) -> str:
        if not (claimed := read_numbers(answer)):
            raise Refused("it is not a number")
        held = figures_of(
            _in_plain_figures(quoted.text), *self._conventions[quoted.excerpts[0].source.id]
        )
        carriers = [_carrier(figure, answer, held, quoted) for figure in claimed]
        stated, written = claimed[0].amounts[0], carriers[0].amounts[0]
        if len(claimed) == 1 and stated.unit == BARE and stated.value == written.value:
            if carriers[0].barred and carriers[0].note:
                raise Refused(f"it lacks the scale and unit of its table ({carriers[0].note})")
            if written.unit != BARE and held.mark != ",":
                answer = one_line(carriers[0].text)  # With the unit that the model left out.
        hedge = _HEDGES.get(carriers[0].lead.bound, "") if len(claimed) == 1 else ""
        return f"{hedge} {answer}" if hedge and not read_numbers(answer)[0].lead.bound else answer

    @cached_property
    def _conventions(self) -> dict[str, tuple[str, str]]:
        """By source: its notes on scale, such as "(in millions)", and its decimal mark."""
        found = {}
        for key, source in {each.source.id: each.source for each in self._excerpts}.items():
            texts = texts_of(each for each in self._excerpts if each.source.id == key)
            notes = {f"({words})" for text in texts for _, _, words in notes_in(text)}
            mark = decimal_mark("\n".join(texts)) or decimal_mark_of_language(source.language)
            found[key] = " ".join(sorted(notes)), mark
        return found


def _carrier(claimed: Figure, answer: str, held: Figures, quoted: Quoted) -> Figure:
    """A sentence of a report may round a figure. A cell may not."""
    exact = claimed._replace(amounts=tuple(each._replace(step=0) for each in claimed.amounts))
    for figure in held.carriers(exact, answer):
        if figure.start < quoted.end and figure.end > quoted.start:
            return figure
    raise Refused("the quotation does not have that number, with that scale and unit")


def _date(answer: str, quoted: Quoted) -> str:
    if (day := read_date(answer)) is None:
        raise Refused("it is not a date in the form YYYY-MM-DD")
    words = _SPACES.sub(" ", fold(quoted.words)).replace(" ,", ",")
    claimed = Figure(0, 0, "", dates=(day,))
    if not day.month:
        claimed = Figure(0, 0, "", amounts=(Amount(day.year),), exact=True)
    language = quoted.excerpts[0].source.language
    if not (figures_of(words).find(claimed) or _has_the_parts(words, day, language)):
        raise Refused("the quotation does not have that date")
    return iso_text(day)


def _has_the_parts(words: str, day: Date, language: str) -> bool:
    """For other ways to write it: 3/5/12, "the first day of May 2012", 5. März 2012."""
    for first, _, second, year in _SHORT_DATE.findall(words):
        if int(year) == day.year % 100 and {int(first), int(second)} == {day.month, day.day}:
            return True
    figures = read_figures(words)
    if not day.month or any(each.day and each.year for f in figures for each in f.dates):
        return False  # It has a whole date, and that is another.
    numbers = {amount.value for f in figures for amount in f.amounts[:1]}
    numbers |= {part for f in figures for each in f.dates for part in (each.year, each.day)}
    named = set(re.findall(r"[^\W\d]+", words.casefold())) & _names_of(day.month, language)
    return bool(named) and numbers | {0} >= {day.year, day.day}


def _names_of(month: int, language: str) -> set[str]:
    locales = [Locale("en")]
    for tag in [language[:2]] if language else ["de", "es", "fr", "it", "nl", "pt"]:
        try:
            locales.append(Locale(tag))
        except (UnknownLocaleError, ValueError):
            continue
    return {
        locale.months["format"][width][month].casefold().rstrip(".")
        for locale in locales
        for width in ("wide", "abbreviated")
    }


def _yes_or_no(answer: str) -> str:
    if (is_yes := read_yes_or_no(answer)) is None:
        raise Refused("it is neither yes nor no")
    return "yes" if is_yes else "no"


def _require_figures(answer: str, quoted: Quoted) -> None:
    if not answer:
        raise Refused("it is empty")
    texts = [_in_plain_figures(quoted.text), *map(caption_of, quoted.excerpts)]
    claimed = read_figures(_in_plain_figures(answer))
    if lacking := missing(claimed, answer, texts):
        raise Refused(f"the quoted passage does not have {one_line(lacking[0].text, 40)}")


def _in_plain_figures(text: str) -> str:
    """Writes "two (2) years" and "second anniversary" as "2 years", and "km 2" as "km2".

    All else keeps its place.
    """

    def years(found: re.Match[str]) -> str:
        number = found["digits"] or f"{read_english(found['word']).value:g}"
        return f"{number} years".ljust(len(found[0]))

    text = _SAID_TWICE.sub(lambda found: found["digits"].rjust(len(found[0])), text)
    return _LOOSE_POWER.sub(r"\1\2 ", _ANNIVERSARY.sub(years, text))
