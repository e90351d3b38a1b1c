"""The parts of a report, and which draft each one was made from."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, GetCoreSchemaHandler

from masthead.models.base import Frozen
from masthead.models.outline import Outline, SectionPlan
from masthead.models.tree import Role, Section

_ROLES: dict[str, Role] = {"introduction": "introduction", "conclusion": "conclusion"}
_NAME = re.compile(r"(?:summary-)?(\d+)|introduction|conclusion|summary|answer")


class Part(str):
    """A body section, the introduction, the conclusion, or the answer to a follow-up question.

    It is stored and shown as its name, which for a body section is its number from 1. A memo opens
    with "summary", and "summary-3" is an outline's third section if that sums up the others.
    """

    __slots__ = ()

    def __new__(cls, name: str) -> Self:
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a part of a report")
        return super().__new__(cls, name)

    @classmethod
    def section(cls, number: int) -> Self:
        return cls(str(number))

    @property
    def number(self) -> int | None:
        """A researched section's place in the outline, counted from 1."""
        return int(self) if self.isdecimal() else None

    @property
    def place(self) -> int | None:
        """The same for any section of the outline, even one that sums up."""
        return Part(self.removeprefix("summary-")).number

    @property
    def role(self) -> Role:
        return _ROLES.get(self, "body")

    @property
    def sums_up(self) -> bool:
        """Whether it is written from the body's findings, and not from sources."""
        return self.role != "body" or self.startswith("summary")

    def plan_in(self, outline: Outline) -> SectionPlan:
        """A part that is added to the outline has just its name as a heading."""
        if self.place is None:
            return SectionPlan(heading=self.title())
        return outline.sections[self.place - 1]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, handler: GetCoreSchemaHandler) -> Any:
        return handler.generate_schema(Annotated[str, AfterValidator(lambda name: cls(name))])


INTRODUCTION, CONCLUSION, ANSWER = Part("introduction"), Part("conclusion"), Part("answer")
SUMMARY = Part("summary")


def sections_in(outline: Outline) -> tuple[Part, ...]:
    numbered = enumerate(outline.sections, 1)
    return tuple(Part(f"summary-{n}") if plan.sums_up else Part.section(n) for n, plan in numbered)


def body_of(outline: Outline) -> tuple[Part, ...]:
    """The sections that are researched."""
    return tuple(part for part in sections_in(outline) if not part.sums_up)


def summing_order(outline: Outline) -> tuple[Part, ...]:
    """The sections that sum up, each after those that it must agree with.

    Closing ones build on each other, as next steps do on a recommendation. Opening ones come last,
    so that a summary can give the recommendation.
    """
    parts = sections_in(outline)
    first = parts.index(body_of(outline)[0])
    return (*(part for part in parts[first:] if part.sums_up), *reversed(parts[:first]))


class Shape(Frozen):
    """Which parts a report has around its body."""

    before: tuple[Part, ...] = (INTRODUCTION,)
    after: tuple[Part, ...] = (CONCLUSION,)

    def parts(self, outline: Outline) -> tuple[Part, ...]:
        """All parts, in the order in which they are printed."""
        own = sections_in(outline)
        return own if outline.exact else (*self.before, *own, *self.after)


GapKind = Literal[
    "failed",
    "needs_attention",
    "no_evidence",
    "nothing_held",
    "repeats",
    "late",
    "kept",
    "unreviewed",
    "objection",
    "language",
    "uncovered",
]


class Gap(Frozen):
    """Something that a section lacks. It is put in the report's language when that is assembled."""

    kind: GapKind
    who: str = ""
    detail: str = ""


class SectionResult(Frozen):
    part: Part
    draft: str | None = None  # The id of its final draft. None: it could not be written.
    gaps: tuple[Gap, ...] = ()
    instructions: tuple[str, ...] = ()  # Of each `redo` of it. They hold when it is written anew.


class ReportParts(Frozen):
    """What one version of a report was made from. Follow-up work starts from this."""

    edition: int = 1
    outline: Outline
    results: tuple[SectionResult, ...]  # In the order of the report.
    limits: str | None = None  # The id of their wording, as the Copy Editor merged them.

    @property
    def published(self) -> tuple[SectionResult, ...]:
        """One for each section of the report."""
        return tuple(result for result in self.results if result.draft)

    def naming(self, sections: tuple[Section, ...]) -> tuple[Section, ...]:
        """The sections as they were assembled, each with its part."""
        if any(each.part or each.id for each in sections) or len(sections) != len(self.published):
            return sections
        pairs = zip(sections, self.published, strict=True)
        return tuple(section.but(part=str(result.part)) for section, result in pairs)
