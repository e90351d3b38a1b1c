"""What a report remembers of its user's edits, and the changes that a user can ask for."""

from typing import Annotated, Literal

from pydantic import Field

from masthead.models.base import Frozen
from masthead.models.claims import Grounds

MOST_CHARACTERS = 2000  # Of one sentence or row. The Fact Checker is shown no more.

LineKind = Literal["title", "section", "heading", "sentence", "header", "row", "block"]
# What a sentence of the user's claims to be, which decides how it is checked.
Standing = Literal["fact", "analysis", "assumption", "disputed"]


class Edit(Frozen):
    """Stands on each sentence, row and heading that the user has written, moved or put in."""

    is_placed: bool = False  # The user chose where it stands.
    is_inserted: bool = False  # An agent wrote it as an answer, so no draft of the report has it.
    rival_of: str = ""  # The line that somebody else had changed first. The user has yet to choose.

    standing: Standing = "fact"
    calculations: tuple[str, ...] = ()
    awaits_check: bool = False
    offered: tuple[str, ...] = ()  # The passages that came closest to it at its last check.
    earlier: Grounds | None = None  # Its verdict before the report's sources changed.


class Withdrawn(Frozen):
    """An agent's words that the user has cut or replaced. Later editions leave them out."""

    text: str
    kind: LineKind | Literal["limits", "gaps"]
    part: str = ""
    was_moved: bool = False  # So the agents may have it in another part.
    replaced_by: str = ""  # The id of the user's line.
    with_its_text: bool = False  # For a section's heading: the whole section was cut.


class Rewording(Frozen):
    action: Literal["change"] = "change"
    line: str = Field(description="The id of a sentence, row, cell or heading.")
    text: str = Field(description="Inline Markdown. A row is `a | b`. Empty text cuts the line.")


class Addition(Frozen):
    action: Literal["add"] = "add"
    text: str
    line: str = Field(description="The line beside which it goes.")
    side: Literal["before", "after"] = "after"
    form: Literal["alike", "paragraph", "heading", "section"] = Field(
        "alike", description="`alike` is a sentence, list item or row, like its neighbour."
    )


class Move(Frozen):
    action: Literal["move"] = "move"
    line: str = Field(description="A section moves with all its text.")
    to: str
    side: Literal["before", "after"] = "after"


class SectionCut(Frozen):
    action: Literal["cut_section"] = "cut_section"
    line: str


class Citing(Frozen):
    action: Literal["cite"] = "cite"
    line: str
    passage: str


class Choice(Frozen):
    """Settles a conflict. `both` also clears the flag of a sentence whose evidence has changed."""

    action: Literal["choose"] = "choose"
    line: str = Field(description="The later of the two texts, or the flagged sentence.")
    keep: Literal["this", "other", "both"]


Alteration = Annotated[
    Rewording | Addition | Move | SectionCut | Citing | Choice, Field(discriminator="action")
]
