"""The finished report. This is `report.json`, and every format is built from it alone."""

from typing import Literal

from masthead.models.base import Frozen
from masthead.models.evidence import Passage, Source

Role = Literal["introduction", "body", "conclusion"]
Format = Literal["md", "pdf", "docx", "html", "xlsx", "bib"]
Paper = Literal["a4", "letter"]
PrintedEdition = Literal["full", "brief"]
ClaimStatus = Literal["supported", "derived", "analysis", "assumed", "disputed", "unchecked"]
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


class Usage(Frozen):
    tokens_in: int = 0
    tokens_out: int = 0
    searches: int = 0
    cost_usd: float | None = None  # Of models and embeddings. None if a price is unknown.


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


class Claim(Frozen):
    """One sentence, list item or table row."""

    id: str  # "c1", "c2" and so on. In its section's Markdown, "[^c1]" follows it.
    section: int
    text: str  # Plain, without markers. A row's cells are joined by " | ".
    passages: tuple[str, ...] = ()
    quote: str = ""
    status: ClaimStatus
    derivation: Derivation | None = None
    further_derivations: tuple[Derivation, ...] = ()  # If it rests on several calculations.
    independent_sources: int = 0  # Those that each carry all of it. Copies of one text count once.
    key_finding: bool = False
    # Code's verdict. Where it could not tell, `quote` is what the Fact Checker pointed at.
    code_verdict: Literal["", "holds", "cannot_tell"] = ""
    fact_checked: bool = False  # The Fact Checker read it beside its passages, and passed it.

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return (self.derivation, *self.further_derivations) if self.derivation else ()


class Section(Frozen):
    heading: str
    role: Role
    markdown: str  # Without its heading. A row's marker ends its last cell.


class Chart(Frozen):
    """A chart of a table: its first column labels the points, and its figures are the series."""

    section: int
    table: int  # Counted from 0 within the section.
    kind: Literal["bar", "line"]
    title: str


class Removal(Frozen):
    text: str
    reason: str
    cause: RemovalCause = "unknown"
    detail: str = ""
    passages: tuple[str, ...] = ()  # Those that it cited.


class Skipped(Frozen):
    """A page or file that could not be read, or not all of it."""

    name: str  # A page's address, or a file's name.
    reason: str
    partly: bool = False


class MemoryNote(Frozen):
    id: str
    tier: str
    kind: str = ""
    text: str


class Change(Frozen):
    """How a claim differs from the version before. `before` or `after` may be empty."""

    kind: Literal["changed", "added", "dropped"]
    before: str = ""
    after: str = ""


class Report(Frozen):
    format: Literal[1] = 1
    run_id: str = ""
    version: int = 1
    question: str = ""
    title: str
    language: str = "en"  # A BCP 47 tag: "en", "zh-Hans", "zh-Hant" and so on.
    date: str = ""  # ISO.
    status: Literal["complete", "partial"] = "complete"
    sections: tuple[Section, ...]
    claims: tuple[Claim, ...] = ()
    passages: tuple[Passage, ...] = ()
    sources: tuple[Source, ...] = ()
    charts: tuple[Chart, ...] = ()
    reading: str = ""  # How an ambiguous question was understood.
    limits: tuple[str, ...] = ()  # What was looked for and not found.
    sources_read: int = 0  # Where it was looked for, cited or not.
    searches: tuple[str, ...] = ()  # What was tried for the limits, and for sections left out.
    gaps: tuple[str, ...] = ()  # Missing sections and open objections.
    removed: tuple[Removal, ...] = ()  # They failed the checks, so other formats only count them.
    skipped: tuple[Skipped, ...] = ()
    memories: tuple[MemoryNote, ...] = ()
    changes: tuple[Change, ...] = ()
    models: tuple[str, ...] = ()
    style: str = "numeric"
    paper: Paper = "a4"
    mark: str = ""  # Such as "Confidential". It stands on every page.
    edition: PrintedEdition = "full"  # What the other formats print. This file is always whole.
    usage: Usage = Usage()
