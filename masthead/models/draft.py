"""A section while it is being written: statements that can be checked and patched one by one."""

from typing import Literal

from masthead.models.base import Frozen
from masthead.models.report import Derivation, Removal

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
    analysis: bool = False
    disputed: bool = False
    calculation: str = ""  # As the model wrote it.
    derivation: Derivation | None = None  # As code redid it.
    quote: str = ""  # The words of a cited passage that carry it, verbatim.
    fault: str = ""  # Why it fails the code checks. No vote overrides this.
    needs_quote: bool = False  # It shares few words with its passages.
    fact_checked: bool = False
    doubt: str = ""  # Why the Fact Checker failed it.
    search: str = ""  # For a limit: the query that might find what is missing.
    looked_up: bool = False  # For a limit: it stands though the Reviser saw what that found.

    @property
    def is_claim(self) -> bool:
        return self.kind in CLAIM_KINDS


class Draft(Frozen):
    statements: tuple[Statement, ...]
    evidence: tuple[str, ...]  # The passages shown to its writer. Label [1] is the first.
    removed: tuple[Removal, ...] = ()
    next_id: int = 1


class Patch(Frozen):
    """New text for one statement, in the markup of drafts. Empty text deletes it."""

    id: int
    text: str
