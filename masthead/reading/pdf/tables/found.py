"""What the search for tables finds on a page."""

from dataclasses import dataclass, field

from masthead.reading.pdf.geometry import Box
from masthead.reading.pdf.tables.rows import PrintedRow


@dataclass
class PageTable:
    """A table, or the part of one that is on one page."""

    box: Box
    edges: list[float]  # Of its columns.
    rows: list[PrintedRow]
    middles: list[float] = field(default_factory=list)  # Of the text in each column, if unruled.
    ruled: bool = False
    header_rows: int | None = None  # None if only the text of its rows can tell.
    shared: list[str] = field(default_factory=list)  # What its header says of all columns.
    above: list[str] = field(default_factory=list)  # The lines above it, where its title is.
    label_runs_on: bool = False  # Its last label is Chinese, and fills its last line.
    is_fragment: bool = False  # Too short to be a table, unless it ends that of the page before.


@dataclass
class AlignedText:
    """Lines that look like a table whose grid is in doubt, spaced as on the page."""

    box: Box
    header: list[str]
    lines: list[tuple[str, Box]]
    above: list[str] = field(default_factory=list)


Found = PageTable | AlignedText
