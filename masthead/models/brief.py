"""The Chief Editor's input and result, which any Temporal client may rely on."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, StringConstraints

from masthead.models.base import Frozen
from masthead.models.report import Format, Paper, PrintedEdition, Usage
from masthead.models.shapes import OwnOutline, ShapeName
from masthead.models.team import Strict, Team

DEFAULT_PROJECT = "default"
WORDS_PER_SECTION = 600
MAX_SECTIONS = 40
MAX_WORDS = 60_000
MAX_MARK_CHARACTERS = 80
MAX_QUESTION_CHARACTERS = 20_000
MAX_CLARIFICATIONS = 3
MAX_URLS = 200
MAX_SOURCE_CHANGES = 1000  # Of sources added to a finished report, and of those excluded.

Depth = Literal["quick", "standard", "deep"]
Status = Literal[
    "running",
    "awaiting_approval",
    "parked",
    "complete",
    "partial",
    "no_evidence",
    "cancelled",
    "failed",
]
OPEN_STATUSES: frozenset[Status] = frozenset({"running", "parked", "awaiting_approval"})
Question = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_CHARACTERS)
]


class SourceFilter(Strict):
    domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None


class Redo(Strict):
    """With no section, only the sentences that changed sources touch are reworked."""

    section: int | None = None  # An index into the last report's sections, where 0 is its first.
    part: str = ""  # The same section by its name in the plan, which outlasts a user's moving it.
    instruction: str = Field(default="", max_length=MAX_QUESTION_CHARACTERS)


class Addition(Strict):
    """A file or page that was added to a finished report."""

    name: str  # A page's address, or a file's name. The file replaces earlier ones of that name.
    path: str = ""  # A file's path among the run's documents.
    edition: int
    at: datetime

    @property
    def key(self) -> str:
        return self.path or self.name


class Clarification(Strict):
    question: str  # The Editor's.
    answer: str = ""


class Brief(Strict):
    """What to write. Only the question is required."""

    question: Question
    run_id: str = ""  # Empty: the run is named by its workflow's id.
    project: str = DEFAULT_PROJECT
    language: str = "en"  # A BCP 47 tag.
    sections: int = Field(default=5, ge=1, le=MAX_SECTIONS)
    words: int | None = Field(default=None, ge=30, le=MAX_WORDS)  # Of all body sections together.
    words_per_section: PositiveInt = WORDS_PER_SECTION  # Applies when `words` is not given.
    shape: ShapeName = "report"
    outline: OwnOutline | None = None  # The user's own. It takes the place of `sections`.
    depth: Depth = "standard"
    read: NonNegativeInt | Literal["all"] | None = None  # Tokens for the Reader. None: by depth.
    guidelines: tuple[str, ...] = Field(default=(), max_length=100)

    web: bool = True
    library: bool = True  # The project's library may be cited.
    share: tuple[str, ...] = Field(default=(), max_length=200)  # Private terms that may go out.
    urls: tuple[str, ...] = Field(default=(), max_length=MAX_URLS)
    filter: SourceFilter = SourceFilter()
    documents: bool = False  # Files were uploaded to this run's collection.
    fresh: bool = False

    clarify: bool = False  # The Editor may ask questions first. Cleared once they are settled.
    clarifications: tuple[Clarification, ...] = Field(default=(), max_length=MAX_CLARIFICATIONS)
    approve: bool = False
    plan_revisions: int | None = Field(default=None, ge=0)
    review_rounds: int = Field(default=2, ge=0, le=10)
    budget_usd: PositiveFloat | None = None
    max_tokens: PositiveInt | None = None
    deadline_seconds: PositiveFloat | None = None
    section_seconds: PositiveFloat = 1800  # For one section's review loop.

    formats: tuple[Format, ...] = ("md", "pdf", "docx", "html")
    style: str = "numeric"
    paper: Paper = "a4"
    mark: str = Field(default="", max_length=MAX_MARK_CHARACTERS)
    report_edition: PrintedEdition = "full"
    template: str | None = None  # The id of an uploaded .docx.

    team: Team | None = None  # None: the worker's own settings.
    grid: bool = False  # The run fills a grid, whose plan is in Postgres, and writes no report.

    # Follow-up work on a finished report raises the edition, and sets `redo` or `refresh`.
    edition: PositiveInt = 1
    redo: Redo | None = None
    refresh: bool = False
    added: tuple[Addition, ...] = Field(default=(), max_length=MAX_SOURCE_CHANGES)
    # Pages and sites by their address without its scheme, and files as "file:NAME".
    excluded: tuple[str, ...] = Field(default=(), max_length=MAX_SOURCE_CHANGES)

    @property
    def subject(self) -> str:
        """The question, with the user's answers about what it means."""
        return " ".join([self.question, *(each.answer for each in self.clarifications)]).strip()

    @property
    def own_words(self) -> tuple[str, ...]:
        """What the user said for this run. These words may go to a search engine."""
        return (self.subject, *self.share, *self.urls, *self.filter.domains)

    @property
    def requirements(self) -> tuple[str, ...]:
        answered = (each for each in self.clarifications if each.answer)
        told = (f'Asked "{each.question}", the user said: {each.answer}' for each in answered)
        return (*self.guidelines, *told)

    @property
    def bypasses_caches(self) -> bool:
        return self.refresh or (self.fresh and self.redo is None)

    def is_just_added(self, url: str) -> bool:
        return any(each.name == url and each.edition == self.edition for each in self.added)

    @property
    def has_new_sources(self) -> bool:
        """Whether this edition has read something that the one before it had not."""
        return self.refresh or any(each.edition == self.edition for each in self.added)

    def next_refresh(self) -> "Brief":
        return self.but(edition=self.edition + 1, refresh=True, redo=None, approve=False)


class Publication(Frozen):
    """How a run ended. Its files are in Postgres, under the run's id and this version."""

    run_id: str
    status: Status
    version: int | None = None
    formats: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    message: str = ""
    usage: Usage = Usage()
