"""What a report is made of, by id. Follow-up work starts from this."""

from masthead.models.base import Frozen
from masthead.models.outline import Outline

INTRODUCTION, CONCLUSION, ANSWER = "introduction", "conclusion", "answer"


class SectionResult(Frozen):
    part: str  # A body section's number in the outline, from "1", or one of the names above.
    draft: str | None = None  # The id of its final draft. None: it could not be written.
    gaps: tuple[str, ...] = ()
    no_evidence: bool = False


class Makeup(Frozen):
    outline: Outline
    results: tuple[SectionResult, ...]  # In the order of the report.

    def result(self, part: str) -> SectionResult | None:
        return next((result for result in self.results if result.part == part), None)

    @property
    def published(self) -> tuple[SectionResult, ...]:
        """One for each section of the report."""
        return tuple(result for result in self.results if result.draft)
