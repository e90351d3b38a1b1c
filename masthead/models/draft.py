"""A section while it is being written: statements that can be checked and patched one by one."""

from typing import Any, Literal

from pydantic import model_validator

from masthead.models.base import Frozen
from masthead.models.report import ClaimStatus, Derivation, Removal, RemovalCause, Span

CLAIM_KINDS = frozenset({"sentence", "item", "row"})


class Statement(Frozen):
    id: int  # Unique in its draft and never reused, so a vote's objections outlive a patch.
    # `header` is a table's first row, `chart` asks for a chart of the table before it, and
    # `limit` names something that the evidence could not establish.
    kind: Literal["sentence", "item", "row", "header", "heading", "math", "chart", "limit"]
    block: int  # Neighbours with the same number share a paragraph, list or table.
    text: str  # Inline Markdown without markers. A row is `| cell | cell |`.
    prefix: str = ""  # An item's bullet or number; a chart's kind.
    passages: tuple[str, ...] = ()
    miscited: bool = False  # It gave a label that no passage has.
    analysis: bool = False
    disputed: bool = False
    calculations: tuple[str, ...] = ()  # As the model wrote them.
    derivations: tuple[Derivation, ...] = ()  # As code redid them, and those that they rest on.
    quote: str = ""  # The words of a cited passage that carry it, verbatim.
    spans: tuple[Span, ...] = ()  # What the Fact Checker pointed at, or what was copied verbatim.
    independent_sources: int = (
        0  # Those that the Fact Checker found to carry all of it, each alone.
    )
    assumption: bool = False  # It sets figures of the writer's or the user's own, and says so.
    assumed: bool = False  # It is an assumption, or rests on one.
    cause: RemovalCause = "unknown"  # Of its fault or doubt.
    detail: str = ""  # What the reader is told with that cause.
    fault: str = ""  # Why code finds it wrong. No vote overrides this.
    needs_quote: bool = False  # Code cannot tell, so the Fact Checker must point at its words.
    unplaced: tuple[str, ...] = ()  # The figures of which code cannot tell.
    fact_checked: bool = False
    doubt: str = ""  # Why the Fact Checker failed it.
    search: str = ""  # For a limit: the query that might find what is missing.
    looked_up: bool = False  # For a limit: it stands though the Reviser saw what that found.
    original: str = ""  # The sentence of which this is a translation. Nothing checks its wording.

    @property
    def is_claim(self) -> bool:
        return self.kind in CLAIM_KINDS

    @property
    def status(self) -> ClaimStatus:
        """What a reader is told of a claim that was not removed."""
        if self.original or not (self.fact_checked or self.spans):
            return "analysis" if self.analysis and not self.derivations else "unchecked"
        if self.disputed:
            return "disputed"
        if self.assumed:
            return "assumed"
        if self.derivations:
            return "derived"
        return "analysis" if self.analysis or not self.passages else "supported"

    @model_validator(mode="before")
    @classmethod
    def _from_the_first_release(cls, stored: Any) -> Any:
        """Its drafts had at most one calculation a statement."""
        for old in ("calculation", "derivation") if isinstance(stored, dict) else ():
            if stored.get(old):
                stored = stored | {f"{old}s": [stored[old]]}
        return stored


class Result(Frozen):
    """A figure that code has worked out. Later sentences may use it."""

    derivations: tuple[Derivation, ...]  # Its own, and then those of its inputs.
    passages: tuple[str, ...]
    unplaced: tuple[str, ...] = ()  # What code could not tell of it, such as its scale.


class Draft(Frozen):
    statements: tuple[Statement, ...]
    evidence: tuple[str, ...]  # The passages shown to its writer. Label [1] is the first.
    removed: tuple[Removal, ...] = ()
    next_id: int = 1
    results: tuple[Result, ...] = ()  # Its own, and those of the drafts that it builds on.
    brief: str = ""  # The user's own words, and the date.
    strict: bool = False  # Its Fact Checker is a small model, so code leaves it no figure to place.
    headings: tuple[str, ...] = ()  # The outline's, whose names it may repeat.
    extractive: bool = False  # Code copied its sentences from the sources. Nothing may edit them.


class Patch(Frozen):
    """New text for one statement, in the markup of drafts. Empty text deletes it."""

    id: int
    text: str
