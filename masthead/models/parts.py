"""What a report is made of, by id. Follow-up work starts from this."""

from typing import Literal

from masthead.models.base import Frozen
from masthead.models.outline import Outline

INTRODUCTION, CONCLUSION, ANSWER = "introduction", "conclusion", "answer"
FRAMING = (INTRODUCTION, CONCLUSION)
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
]


class Gap(Frozen):
    """Something that a section lacks. It is put in the report's language when that is assembled."""

    kind: GapKind
    who: str = ""
    detail: str = ""


class SectionResult(Frozen):
    part: str  # A body section's number in the outline, from "1", or one of the names above.
    draft: str | None = None  # The id of its final draft. None: it could not be written.
    gaps: tuple[Gap, ...] = ()


class ReportParts(Frozen):
    edition: int = 1
    outline: Outline
    results: tuple[SectionResult, ...]  # In the order of the report.

    @property
    def published(self) -> tuple[SectionResult, ...]:
        """One for each section of the report."""
        return tuple(result for result in self.results if result.draft)
