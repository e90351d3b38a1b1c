"""A section while it is being written: statements that can be checked and patched one by one."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import model_validator

from masthead.models.base import Frozen
from masthead.models.claims import ClaimStatus, Derivation, Removal, RemovalCause, Span
from masthead.wording import plain

CLAIM_KINDS = frozenset({"sentence", "item", "row"})


class Statement(Frozen):
    id: int  # Unique in its draft and never reused, so a vote's objections outlive a patch.
    # `header` is a table's first row, `chart` asks for a chart of the table before it, and
    # `limit` names something that the evidence could not establish.
    kind: Literal["sentence", "item", "row", "header", "heading", "math", "chart", "limit"]
    block: int  # Neighbours with the same number share a paragraph, list or table.
    text: str  # Inline Markdown without markers. A row is `| cell | cell |`.
    prefix: str = ""  # An item's bullet or number; a chart's kind.

    # What its writer said of it.
    passages: tuple[str, ...] = ()
    miscited: bool = False  # It gave only labels that no passage has.
    dropped: tuple[str, ...] = ()  # Passages whose citation a revision took off.
    analysis: bool = False
    assumption: bool = False  # It sets figures of the writer's or the user's own, and says so.
    disputed: bool = False
    calculations: tuple[str, ...] = ()  # As written, but with `@{id}` for a passage's `@label`.

    # What code found.
    # Its calculations as code redid them, and their inputs'.
    derivations: tuple[Derivation, ...] = ()
    assumed: bool = False  # It is an assumption, or rests on one.
    rests_on: tuple[str, ...] = ()  # The text of each other assumption that it uses.
    suggested: tuple[str, ...] = ()  # Uncited passages that may support it, for a model to judge.
    unplaced: tuple[str, ...] = ()  # Figures that code can neither confirm nor refute.
    fault: str = ""  # Why code finds it wrong, as advice to the Reviser. No vote overrides this.

    # What the Fact Checker found.
    asked: int = 0  # How many times it was put to the Fact Checker.
    fact_checked: bool = False  # It has a verdict.
    spans: tuple[Span, ...] = ()  # The lines that support it, or from which it was copied.
    quote: str = ""  # The words of one of them.
    independent_sources: int = 0  # How many sources each support all of it.
    doubt: str = ""  # Why it failed.

    cause: RemovalCause = "unknown"  # The kind of failure behind `fault` or `doubt`.
    detail: str = ""  # What the reader is told with that cause.
    search: str = ""  # For a limit: the query that might find what is missing.
    looked_up: bool = False  # For a limit: it was searched for, and the Reviser kept it.
    original: str = ""  # The sentence of which this is a translation. Nothing checks its wording.

    @property
    def is_claim(self) -> bool:
        return self.kind in CLAIM_KINDS

    @property
    def offered(self) -> tuple[str, ...]:
        """The passages that are shown beside it, when it is checked or mended."""
        return (*self.passages, *self.suggested)

    @property
    def removal(self) -> Removal | None:
        """The record of its failure, if it has failed."""
        reason = self.fault or self.doubt
        return (
            self.removed_for(self.cause).but(reason=reason, detail=self.detail) if reason else None
        )

    def removed_for(self, cause: RemovalCause) -> Removal:
        text = plain(self.text).strip("| ")
        return Removal(text=text, reason="", cause=cause, passages=self.passages)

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
    def _from_an_earlier_release(cls, stored: Any) -> Any:
        """Upgrade a stored statement: 0.1 had one calculation, and 0.2 gave repeats no cause."""
        if isinstance(stored, dict) and stored.get("doubt", "").startswith("The Copy Editor cut"):
            stored = stored | {"cause": "repeat"}
        for old in ("calculation", "derivation") if isinstance(stored, dict) else ():
            if stored.get(old):
                stored = stored | {f"{old}s": [stored[old]]}
        return stored


class Result(Frozen):
    """A figure that code has worked out. Later sentences may use it."""

    derivations: tuple[Derivation, ...]  # Its own, and then those of its inputs.
    passages: tuple[str, ...]
    unplaced: tuple[str, ...] = ()  # What code could not confirm, such as its scale.
    rests_on: tuple[str, ...] = ()  # The text of each assumption that it uses.

    @classmethod
    def joined(cls, results: Sequence[Self]) -> Self:
        """Merge several results into one. The first result's derivation stays first."""
        fields = {name: [x for r in results for x in getattr(r, name)] for name in cls.model_fields}
        return cls(**{name: tuple(dict.fromkeys(values)) for name, values in fields.items()})


class Draft(Frozen):
    statements: tuple[Statement, ...]
    evidence: tuple[str, ...]  # The passages shown to its writer. Label [1] is the first.
    removed: tuple[Removal, ...] = ()
    next_id: int = 1
    results: tuple[Result, ...] = ()  # Its own, and those of the drafts that it builds on.
    brief: str = ""  # The user's own words, and the date.
    language: str = ""  # The report's, which says how to read a figure such as 1.500.
    assumptions: tuple[str, ...] = ()  # Those of the drafts that it builds on.
    findings: tuple[str, ...] = ()  # Their claims, from which its own analysis may follow.
    headings: tuple[str, ...] = ()  # The outline's, whose names it may repeat.
    extractive: bool = False  # Code copied its sentences from the sources. Nothing may edit them.


class Patch(Frozen):
    """New text for one statement, in the markup of drafts. Empty text deletes it."""

    id: int
    text: str
