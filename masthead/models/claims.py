"""What a sentence of a report rests on, and what the checks found."""

from typing import Any, Literal

from pydantic import model_validator

from masthead.models.base import Frozen

Author = Literal["agent", "user"]
# "doubted": it cites a query over a table whose figures do not add up to the table's own total.
# "unsupported": it failed the checks, and stays because the user wrote it or put it there.
ClaimStatus = Literal[
    "supported", "derived", "analysis", "assumed", "disputed", "doubted", "unchecked", "unsupported"
]
# Why a statement was taken out. The comment says what a removal's `detail` then holds.
RemovalCause = Literal[
    "uncited",
    "figure_not_found",  # The figure.
    "figure_differs",  # The figure as the passage gives it.
    "miscalculated",  # The calculation.
    "quotation_not_found",  # The quotation.
    "address_not_found",
    "malformed",  # It breaks off, or has a source's table or heading run into it.
    "not_supported",  # The Fact Checker's reason, in the report's language. It may be empty.
    "not_checked",  # Only the Fact Checker could have confirmed it, and it gave no verdict.
    "lost_referent",  # It depends on a sentence, header or assumption that was taken out.
    "repeat",  # The report says it elsewhere. This is no failure.
    "unknown",  # An earlier release stored no cause.
]

_EARLIER_REPEAT = "The report already says this."


class Span(Frozen):
    """A sentence, row or figure of a passage: `text[start:end]`."""

    passage: str
    start: int
    end: int


class Operand(Frozen):
    """An input of a calculation, and where it comes from."""

    text: str  # With its scale and unit, such as "$16,047 million".
    origin: Literal["passage", "result", "assumption"]
    span: Span | None = None  # Where a passage has it.


class Derivation(Frozen):
    expression: str  # Such as "1,200 + 300".
    inputs: tuple[str, ...]  # As they stand in the expression.
    result: str
    # Earlier releases stored neither of these.
    operands: tuple[Operand, ...] = ()  # One for each input.
    working: str = ""  # The expression with its inputs' units: "$1,200m + $300m".

    @property
    def shown(self) -> str:
        """The expression for a reader: with its inputs' units, where those were stored."""
        return self.working or self.expression


class Grounds(Frozen):
    """The evidence for one claim, and the verdicts on it."""

    status: ClaimStatus
    passages: tuple[str, ...] = ()  # The ids of those that it cites.
    spans: tuple[Span, ...] = ()  # The words that support it. Earlier releases stored none.
    quote: str = ""  # The supporting words of a cited passage, verbatim.
    derivation: Derivation | None = None
    further_derivations: tuple[Derivation, ...] = ()  # If it rests on several calculations.
    assumption: bool = False  # It sets figures of the writer's or the user's own.
    independent_sources: int = 0  # Sources that each support all of it. Copies count once.
    key_finding: bool = False
    code_verdict: Literal["", "holds", "cannot_tell"] = ""
    fact_checked: bool = False  # The Fact Checker read it beside its passages, and passed it.
    problem: str = ""  # Why it is unsupported, in the report's language.
    evidence_changed: bool = False  # The sources behind an edit have changed since it was made.

    @property
    def confirmed_sources(self) -> int:
        """The number of independent sources, or 0 for an old report, whose count is unreliable."""
        return self.independent_sources if self.spans else 0

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return (self.derivation, *self.further_derivations) if self.derivation else ()


class NamedSentence(Frozen):
    id: str  # In its section's Markdown, "[^c1]" follows claim c1.
    section: int
    text: str  # Plain, without markers. A row's cells are joined by " | ".


class Claim(Grounds, NamedSentence):
    """A sentence, list item, row or cell of a report's tree, as `report.json` lists it."""

    author: Author = "agent"
    column: int | None = None  # Counted from 0, if the claim is one cell of a table.

    @property
    def grounds(self) -> Grounds:
        return Grounds(**{name: getattr(self, name) for name in Grounds.model_fields})


class Removal(Frozen):
    text: str
    reason: str  # In a draft, an order to the Reviser. In a report, a sentence for its reader.
    cause: RemovalCause = "unknown"
    detail: str = ""
    passages: tuple[str, ...] = ()  # Those that it cited.
    section: str = ""  # In a report: the heading of its section.
    sources: tuple[str, ...] = ()  # In a report: the name and place of each passage that it cited.

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_releases(cls, stored: Any) -> Any:
        """Earlier releases stored no cause. A repeat is recognised by its fixed reason."""
        is_repeat = isinstance(stored, dict) and stored.get("reason") == _EARLIER_REPEAT
        return {"cause": "repeat"} | stored if is_repeat else stored
