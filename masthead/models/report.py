"""The finished report. Every format is made from it alone."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from masthead.models.base import Frozen
from masthead.models.claims import (
    Claim,
    Removal,
)
from masthead.models.edits import Withdrawn
from masthead.models.evidence import Passage, Source
from masthead.models.shapes import FrontLine, ShapeName
from masthead.models.tree import Heading, Section, statements_of, walk

Format = Literal["md", "pdf", "docx", "html", "xlsx", "bib"]
Paper = Literal["a4", "letter"]
PrintedEdition = Literal["full", "brief"]


class Usage(Frozen):
    tokens_in: int = 0
    tokens_out: int = 0
    searches: int = 0
    cost_usd: float | None = None  # Of models and embeddings. None if a price is unknown.


class Skipped(Frozen):
    """A page or file that could not be read, or not all of it."""

    name: str  # A page's address, or a file's name.
    reason: str
    partly: bool = False


class MemoryNote(Frozen):
    """Names a memory that a run recalled. `masthead memory list` has its text."""

    id: str
    tier: str
    kind: str = ""
    # Always empty, since a memory may come from another report's private sources. The files of
    # earlier releases have a text here, which is dropped when they are read.
    text: Annotated[str, AfterValidator(lambda _: "")] = ""


class Change(Frozen):
    """How a sentence differs from the version before. `before` or `after` may be empty."""

    kind: Literal["changed", "added", "dropped"]
    before: str = ""
    after: str = ""


class Coverage(Frozen):
    """How much of a run's pages and documents a model was shown."""

    sources: int
    sources_read: int  # Those that were shown whole.
    share_read: float  # Of all their text, from 0 to 1.


class Unwritten(Frozen):
    """A section of the user's own outline that could not be written. Its heading is printed."""

    heading: str
    before: int  # The index of the section that follows it.


class ReportFacts(Frozen):
    """All of a report but its text. Each field is a key of `report.json` too."""

    format: Literal[1] = 1
    run_id: str = ""
    version: int = 1
    question: str = ""
    title: str
    language: str = "en"  # A BCP 47 tag: "en", "zh-Hans", "zh-Hant" and so on.
    date: str = ""  # ISO.
    status: Literal["complete", "partial"] = "complete"
    extractive: bool = False  # Its sentences were copied from the sources, and not written.
    passages: tuple[Passage, ...] = ()
    sources: tuple[Source, ...] = ()
    one_page_sources: tuple[str, ...] = ()  # The ids of those that need no page number.
    reading: str = ""  # How an ambiguous question was understood.
    limits: tuple[str, ...] = ()  # What was looked for and not found.
    limits_read_for: bool = True  # True if the Reader, not just ranking, looked for each limit.
    coverage: Coverage | None = None  # Reports of earlier releases have none.
    sources_read: int = 0  # As in `coverage`.
    reader_failures: int = 0  # Sources on which the Reader failed, so ranking chose the passages.
    searches: tuple[str, ...] = ()  # What was tried for the limits, and for sections left out.
    gaps: tuple[str, ...] = ()  # Missing sections and open objections.
    removed: tuple[Removal, ...] = ()  # They failed the checks, so other formats only count them.
    skipped: tuple[Skipped, ...] = ()
    memories: tuple[MemoryNote, ...] = ()
    changes: tuple[Change, ...] = ()
    models: tuple[str, ...] = ()
    shape: ShapeName = "report"
    own_outline: bool = False  # It has exactly the user's sections.
    front_matter: tuple[FrontLine, ...] = ()
    unwritten: tuple[Unwritten, ...] = ()
    style: str = "numeric"
    paper: Paper = "a4"
    mark: str = ""  # Such as "Confidential". It stands on every page.
    edition: PrintedEdition = "full"  # What the other formats print. This file is always whole.
    usage: Usage = Usage()

    @property
    def prints_evidence(self) -> bool:
        """Otherwise it has no appendix or footnotes, and its citations lead to the references."""
        return self.edition == "full" and self.shape != "memo"

    @property
    def failures(self) -> tuple[Removal, ...]:
        """The removals, without the repeats that earlier releases listed among them."""
        return tuple(removal for removal in self.removed if removal.cause != "repeat")

    @property
    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ReportFacts.model_fields}


class Editing(Frozen):
    """What the user's edits leave outside the sections. No file shows it: cut words stay cut."""

    title: Heading | None = None  # The user's own.
    front_matter: tuple[FrontLine, ...] | None = None
    limits: tuple[str, ...] = ()  # Those that the user wrote.
    gaps: tuple[str, ...] = ()
    withdrawn: tuple[Withdrawn, ...] = ()
    undoable: tuple[int, ...] = ()  # The versions of this edition that edits made, oldest first.


class Report(ReportFacts):
    sections: tuple[Section, ...]
    editing: Editing = Editing()

    @property
    def is_edited(self) -> bool:
        """The first edit gives every section an id."""
        return any(section.id for section in self.sections)

    @property
    def claims(self) -> tuple[Claim, ...]:
        """The statements, rows and cells that have grounds, in reading order."""
        return tuple(
            Claim(
                id=each.id,
                section=index,
                text=text,
                author=each.author,
                column=column,
                **vars(each.grounds),
            )
            for index, section in enumerate(self.sections)
            for block in walk(section.blocks)
            for each, text, column in statements_of(block)
            if each.grounds
        )
