"""Gathers what each call found for a row, and makes a cell of it."""

from collections.abc import Hashable, Sequence

from masthead.grids.notes import note
from masthead.grids.units import quantity_of
from masthead.models.base import Frozen
from masthead.models.grid import Cell, Finding, GridColumnType, GridValue
from masthead.text import one_line
from masthead.wording import letters

MOST_FINDINGS = 200  # For one cell.


class Refusal(Frozen):
    answer: str
    quote: str
    reason: str


class Answers(Frozen):
    """All that is known so far of one cell."""

    findings: tuple[Finding, ...] = ()
    disagree: bool = False
    nearest: str = ""  # A source's words that come near the question without answering it.
    is_mixed: bool = False  # They come from several calls, and no model has seen them together.
    refused: tuple[Refusal, ...] = ()  # In the last call. The model has yet to be asked again.
    withdrawn: Refusal | None = None  # Asked again, the model gave no answer in its place.
    failed: Refusal | None = None  # Asked again, the model was refused again.

    def joined_by(self, later: "Answers", type: GridColumnType) -> "Answers":
        """Add the answers from another stretch of the row's sources."""
        is_new = set(_values(later.findings, type)) - set(_values(self.findings, type))
        return self.but(
            findings=_without_repeats([*self.findings, *later.findings], type),
            disagree=self.disagree or later.disagree,
            nearest=self.nearest or later.nearest,
            is_mixed=self.is_mixed or bool(self.findings and is_new),
            refused=later.refused,
        )

    def mended_by(self, again: "Answers", type: GridColumnType) -> "Answers":
        """Add the answers that the model gave when it was told of those that were refused."""
        is_withdrawn = self.refused and not (again.findings or again.refused)
        return self.joined_by(again, type).but(
            refused=(),
            withdrawn=self.refused[0] if is_withdrawn else self.withdrawn,
            failed=again.refused[0] if again.refused else self.failed,
        )


class Tally(Frozen):
    """A row's answers so far, by the key of their column."""

    cells: dict[str, Answers] = {}


def cell_of(answers: Answers, type: GridColumnType, language: str = "en") -> Cell:
    """A number stays as it is written, until its whole column is given one unit."""
    findings = answers.findings

    def told(name: str, refusal: Refusal | None) -> str:
        """It never repeats the refused words, which could then be taken for evidence."""
        return note(name, language, refusal.reason) if refusal else ""

    if not findings and answers.failed:
        return Cell(status="unread", note=told("refused", answers.failed))
    if not findings:
        nearest = answers.nearest and note("nearest", language, one_line(answers.nearest, 500))
        withdrawn = told("withdrawn", answers.withdrawn)
        return Cell(status="not_stated", note=f"{withdrawn} {nearest}".strip())
    values = _values(findings, type)
    may_add_up = type == "list" or (type == "text" and not answers.is_mixed)
    is_disputed = len(values) > 1 and (answers.disagree or not may_add_up)
    return Cell(
        value=None if is_disputed else _value(list(values.values()), type),
        status="disputed" if is_disputed else "found",
        quote=next(iter(values.values())).quote,
        passages=tuple(dict.fromkeys(key for each in findings for key in each.passages)),
        findings=findings,
        note=told("further", answers.failed),
    )


def _value(distinct: Sequence[Finding], type: GridColumnType) -> GridValue:
    answers = tuple(each.answer for each in distinct)
    if type == "list":
        return answers
    return answers[0] == "yes" if type == "yes/no" else "; ".join(answers)


def _values(findings: Sequence[Finding], type: GridColumnType) -> dict[Hashable, Finding]:
    """The first finding of each different value. 2020 does not differ from 2020-03-05."""
    found: dict[Hashable, Finding] = {}
    for each in findings:
        is_vaguer = type == "date" and any(f.answer.startswith(f"{each.answer}-") for f in findings)
        if not is_vaguer:
            found.setdefault(_meaning(each.answer, type), each)
    return found


def _meaning(answer: str, type: GridColumnType) -> Hashable:
    if type == "number" and (quantity := quantity_of(answer)):
        unit = quantity.units[0]
        return unit.dimension, f"{(quantity.value + unit.offset) * unit.factor:.12g}"
    return letters(answer) if type in ("text", "list") else answer


def _without_repeats(findings: Sequence[Finding], type: GridColumnType) -> tuple[Finding, ...]:
    """One finding for each value from each source."""
    kept: dict[Hashable, Finding] = {}
    for each in findings:
        kept.setdefault((_meaning(each.answer, type), each.source), each)
    return tuple(kept.values())[:MOST_FINDINGS]
