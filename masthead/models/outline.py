"""The plan of a report."""

from typing import Self

from pydantic import Field, model_validator

from masthead.models.brief import MAX_SECTIONS
from masthead.models.grid import MAX_COLUMNS, GridColumn
from masthead.models.shapes import MOST_FRONT_LINES, FrontLine
from masthead.models.team import Strict
from masthead.phrases import Phrase
from masthead.text import digest

MOST_THINGS = 200


class SectionPlan(Strict):
    heading: str = Field(min_length=1, max_length=200)
    goal: str = Field(default="", max_length=1000)  # The part of the question it answers.
    questions: tuple[str, ...] = Field(default=(), max_length=12)  # What it must answer.
    covers: tuple[str, ...] = Field(default=(), max_length=MOST_THINGS)  # Each firm or year.
    queries: tuple[str, ...] = Field(default=(), max_length=8)
    builds_on: tuple[int, ...] = ()  # Other sections, counted from 1.
    criteria: tuple[str, ...] = Field(default=(), max_length=20)  # The brief's demands on it.
    table: bool = False
    recommends: bool = False  # It gives the advice and its conditions. The brief edition keeps it.
    sums_up: bool = False  # It is written from the finished other sections, not from sources.
    all_required: bool = False  # The user asked about each of `covers`, by name or as a group.
    # With these, it is answered from a grid. The rows are `covers`, or else the user's documents.
    columns: tuple[GridColumn, ...] = Field(default=(), max_length=MAX_COLUMNS)

    @property
    def needs_table(self) -> bool:
        """Whether its writer must make one. A grid is printed by code."""
        return self.table and not self.columns


class Outline(Strict):
    title: str = Field(min_length=1, max_length=300)
    persona: str = Field(default="", max_length=500)
    reading: str = Field(default="", max_length=500)  # How an ambiguous brief was understood.
    criteria: tuple[str, ...] = Field(default=(), max_length=30)  # Demands on every section.
    sections: tuple[SectionPlan, ...] = Field(min_length=1, max_length=MAX_SECTIONS)
    exact: bool = False  # No introduction or conclusion is added.
    front_matter: tuple[FrontLine, ...] = Field(default=(), max_length=MOST_FRONT_LINES)

    @property
    def id(self) -> str:
        """A hash of its content, by which an approval says which outline it means."""
        return digest(self.model_dump_json(exclude_defaults=True), length=8)

    @property
    def grid_columns(self) -> tuple[GridColumn, ...]:
        """Those of all its sections. Of two with one name, the first counts."""
        named: dict[str, GridColumn] = {}
        for column in (column for plan in self.sections for column in plan.columns):
            named.setdefault(column.name.casefold(), column)
        return tuple(named.values())

    @property
    def grid_things(self) -> tuple[str, ...]:
        """Empty if the rows of its grid are documents."""
        return tuple(
            dict.fromkeys(t for plan in self.sections if plan.columns for t in plan.covers)
        )

    @model_validator(mode="after")
    def _has_one_grid(self) -> Self:
        if len({bool(plan.covers) for plan in self.sections if plan.columns}) > 1:
            raise ValueError(
                "a report has one grid, so either all sections with `columns` name its rows in "
                "`covers`, or none does and its rows are your documents"
            )
        if len(self.grid_columns) > MAX_COLUMNS:
            raise ValueError(f"a grid has at most {MAX_COLUMNS} columns")
        return self

    @model_validator(mode="after")
    def _has_something_to_sum_up(self) -> Self:
        if all(plan.sums_up for plan in self.sections):
            raise ValueError(
                Phrase(
                    "only_summaries",
                    "every section sums up the others, so none would be researched",
                )
            )
        return self

    @model_validator(mode="after")
    def _is_a_dag(self) -> Self:
        waiting = {number: set(plan.builds_on) for number, plan in enumerate(self.sections, 1)}
        while ready := {number for number, needs in waiting.items() if not needs}:
            waiting = {n: needs - ready for n, needs in waiting.items() if n not in ready}
        if waiting:
            raise ValueError(
                f"section {min(waiting)} builds on a section that does not exist, or that "
                "builds on it in turn; `builds_on` counts sections from 1"
            )
        return self
