"""Sources, and the passages of them that a report may cite."""

from typing import Literal

from masthead.models.base import Frozen
from masthead.models.tables import FailedTotal


class Source(Frozen):
    """One retrieval of a page, file or query result. Unknown metadata stays empty."""

    id: str  # A hash of its address and text, so a changed page is another source.
    kind: Literal["web", "document", "query"] = "web"
    title: str
    url: str = ""  # Of a web page, or of the page whose table a query read.
    file: str = ""  # A document's name, or the name of the tool that ran a query.
    query: str = ""  # The SQL or request that gave a query's rows.
    authors: tuple[str, ...] = ()
    publisher: str = ""
    published: str | None = None  # An ISO date, or as much of one as is known.
    saved: str | None = None  # The day that a file was last saved: a hint, and never cited.
    retrieved_at: str  # An ISO time in UTC.
    language: str = ""
    failed_totals: tuple[FailedTotal, ...] = ()  # Those that put a query's result in doubt.


class PageBox(Frozen):
    """A rectangle on a page as a viewer shows it.

    Its edges are shares of the page's width and height, from 0 at the top left to 1.
    """

    page: int  # From 1.
    left: float
    top: float
    right: float
    bottom: float


class Passage(Frozen):
    """A verbatim span of a source."""

    id: str  # A hash of its source's id, its locator and its text.
    source: str
    text: str
    locator: str = ""  # A page, slide, sheet or heading.
    ocr: bool = False  # Read from a picture, so a letter or a digit may be wrong.
    boxes: tuple[PageBox, ...] = ()  # Where it is printed, if its source is a PDF or a scan.
    table: int | None = None  # The passages of one table in a source share this number.


class Link(Frozen):
    url: str
    text: str = ""


class Reading(Frozen):
    """A source with all its passages, in order."""

    source: Source
    passages: tuple[Passage, ...]
    note: str = ""  # What was left unread, such as the end of a page that is too long.
    links: tuple[Link, ...] = ()  # Of a web page.


class SearchHit(Frozen):
    url: str
    title: str = ""
    snippet: str = ""
    published: str | None = None
    authors: tuple[str, ...] = ()
    publisher: str = ""
    abstract: str = ""  # From a scholarly index. It is the work's own text, so it can be cited.
    page_text: str = ""  # Tavily's copy of the page, for when the site refuses us.


class Excerpt(Frozen):
    """A passage with its source, as retrieval returns it and prompts show it."""

    passage: Passage
    source: Source
    position: int = 0  # Among the source's passages.
    source_passages: int = 0  # How many the source has in all.
    about: str = ""  # What the Reader took the source to be.
    score: float = 0.0
    similarity: float | None = None  # The cosine of its vector and the query's, if both had one.
