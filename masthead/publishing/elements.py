"""The elements of a page: a report's text with its citations, captions and appendices.

They are composed once for a report, and renderers only read them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import groupby
from operator import attrgetter
from typing import Literal

from masthead.models.claims import Claim
from masthead.models.evidence import Passage, Source
from masthead.models.report import Report
from masthead.models.tree import Chart, Marker, Math, Run, Text

Span = tuple[int, int]

_look_of = attrgetter(*(each.name for each in fields(Text)[1:]))  # All but its words.


@dataclass(slots=True)
class Reference:
    number: int
    source: Source
    has_one_page: bool = False
    cited_as: str = ""  # "Doe, 2024" in an author-date style.
    entry: list[Text] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Support:
    """A passage that a claim cites, and where in it the supporting words are."""

    reference: Reference
    passage: Passage
    anchor: str
    words: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Citation:
    claim: Claim
    supports: tuple[Support, ...]
    labels: tuple[Text, ...]  # "[1][2, p. 7]" or " (Doe, 2024)", linked to the passages.
    tag: Text | None  # Such as "disputed", "†", or how many sources carry a key finding.
    verdict: str  # Such as "The sources disagree".
    # For a row: where those of its labels lead that are printed once, below the table.
    said_below: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Footnote:
    number: int
    runs: "list[Inline]"


Inline = Text | Math | Marker | Citation | Footnote
ParagraphStyle = Literal["body", "note", "reference", "source", "excerpt"]


@dataclass(slots=True)
class Paragraph:
    runs: list[Inline]
    style: ParagraphStyle = "body"
    anchor: str = ""
    further_anchors: tuple[str, ...] = ()
    introduces: bool = False  # As a passage's page number introduces its rows.

    @property
    def is_lead_in(self) -> bool:
        """Whether it belongs on the same page as what follows."""
        has_colon = plain(self.runs).rstrip().endswith((":", "："))
        return self.introduces or (self.style == "body" and has_colon)


@dataclass(slots=True)
class Heading:
    level: int  # The title is 1, and a section 2.
    runs: list[Inline]
    anchor: str = ""


@dataclass(slots=True)
class Item:
    blocks: "list[Block]"
    number: int | None = None  # None for a bullet.


@dataclass(slots=True)
class Listing:
    items: list[Item]


@dataclass(frozen=True, slots=True)
class Caption:
    name: str  # Such as "Table {}. ", with a place for the number.
    number: int
    title: str
    is_written: bool = True  # False: it was made from the table's header.

    def __str__(self) -> str:
        return self.name.format(self.number) + self.title


@dataclass(slots=True)
class Table:
    rows: list[list[list[Inline]]]  # The first is the header.
    alignments: list[str]  # "left", "center", "right", or empty where the author did not say.
    caption: Caption | None = None
    is_excerpt: bool = False  # Rows of a cited passage.
    credit: list[Inline] = field(default_factory=list)  # The citations that its rows share.
    chart: tuple[int, Chart] | None = None  # With its place among the report's charts.


@dataclass(slots=True)
class Code:
    text: str
    language: str = ""


@dataclass(slots=True)
class BlockQuote:
    blocks: "list[Block]"


@dataclass(slots=True)
class Rule:
    pass


@dataclass(slots=True)
class NoteDefinition:
    label: str
    blocks: "list[Block]"


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    values: tuple[float | None, ...]
    shown: tuple[str, ...]
    colour: str  # RGB, in hexadecimal.


@dataclass(frozen=True, slots=True)
class Plot:
    kind: Literal["bar", "line"]
    labels: tuple[str, ...]
    series: tuple[Series, ...]
    measure: str  # What the value axis counts, with its unit, as far as no title says so.
    steps: tuple[int, ...]  # Each point's place on the axis, since years may be unevenly spaced.

    @property
    def values(self) -> list[float]:
        return [value for series in self.series for value in series.values if value is not None]


@dataclass(slots=True)
class ChartBlock:
    index: int  # Its place among the report's charts.
    caption: Caption
    plots: tuple[Plot, ...]  # Figures that cannot share an axis each have a panel.
    credit: list[Inline]


@dataclass(slots=True)
class Contents:
    headings: list[Heading]


PartKind = Literal[
    "front",
    "notice",
    "gaps",
    "findings",
    "limits",
    "legend",
    "contents",
    "unwritten",
    "notes",
    "assumptions",
    "references",
    "evidence",
    "about",
]


@dataclass(slots=True)
class Inset:
    """Blocks that are set apart from the running text."""

    kind: PartKind
    blocks: "list[Block]"
    title: str = ""


Block = (
    Paragraph
    | Heading
    | Listing
    | Table
    | Code
    | BlockQuote
    | Rule
    | Math
    | NoteDefinition
    | ChartBlock
    | Contents
    | Inset
)


@dataclass(frozen=True, slots=True)
class Document:
    report: Report
    title: str
    reading: str  # How an ambiguous question was understood.
    kicker: str  # What kind of document it is.
    dateline: str
    mark: str
    blocks: list[Block]
    citations: list[Citation]
    references: list[Reference]


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Listing):
            for item in block.items:
                yield from walk(item.blocks)
        elif isinstance(block, BlockQuote | NoteDefinition | Inset):
            yield from walk(block.blocks)


def lines(blocks: Iterable[Block]) -> Iterator[list[Inline]]:
    """The runs of every paragraph, heading and cell, in reading order."""
    for block in walk(blocks):
        if isinstance(block, Paragraph | Heading):
            yield block.runs
        elif isinstance(block, Table):
            for row in block.rows:
                yield from row
            yield from [block.credit] if block.credit else []


def plain(runs: Iterable[Inline]) -> str:
    """The words alone, without citations."""
    return "".join(
        run.text if isinstance(run, Text) else f"${run.tex}$" if isinstance(run, Math) else ""
        for run in runs
    )


def merged(runs: list[Inline]) -> list[Inline]:
    """The same runs, with neighbours that look alike joined."""
    joined: list[Inline] = []
    for look, group in groupby(runs, lambda r: _look_of(r) if isinstance(r, Text) else None):
        if look is None:
            joined.extend(group)
        elif text := "".join(run.text for run in group if isinstance(run, Text)):
            joined.append(Text(text, *look))
    return joined


def as_runs(runs: Iterable[Inline]) -> tuple[Run, ...]:
    """Those that a report's tree can hold. Parsed Markdown has no others."""
    return tuple(run for run in runs if isinstance(run, Text | Math | Marker))
