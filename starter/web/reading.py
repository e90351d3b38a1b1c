"""A report for the web app's reader: the published text, with each claim made clickable."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from lxml import html

from masthead.models.base import Frozen
from masthead.models.report import Report
from masthead.models.report_json import ReportJson
from masthead.models.said import Said, said
from masthead.publishing.document.composing import compose
from masthead.publishing.document.drawing import svgs_for_a_phone
from masthead.publishing.document.printed_rows import as_tables, rows_of
from masthead.publishing.elements import (
    Block,
    ChartBlock,
    Citation,
    Document,
    Heading,
    Inline,
    Inset,
    Span,
    plain,
)
from masthead.publishing.html.hypertext import Markup
from masthead.publishing.markdown.parsing import parse_line
from masthead.publishing.report_json import as_json
from starter.app.reports.evidence import Backing, SectionReview, backing_of


class NamedPart(Frozen):
    name: str  # As `redo` takes it.
    heading: str


class QuotedRow(Frozen):
    span: Span
    cells: tuple[str, ...]


class QuotedTable(Frozen):
    columns: tuple[str, ...]
    rows: tuple[QuotedRow, ...]


class Unread(Frozen):
    name: str
    reason: Said


class ReaderView(Frozen):
    report: ReportJson
    title: str
    understood_as: str
    dateline: str
    article: list[Any]  # Each node is a text, or [tag, attributes, *nodes].
    parts: tuple[NamedPart, ...]
    numbers: dict[str, int]  # Each cited source's, by its id.
    claims: tuple[Backing, ...]  # In reading order.
    tables: dict[str, list[QuotedTable]]  # Those in each passage, by its id.
    unread: tuple[Unread, ...]  # The pages and files that were skipped.
    reviews: tuple[SectionReview, ...] = ()


class _Article(Markup):
    def __init__(self, document: Document, parts: Sequence[NamedPart]) -> None:
        super().__init__(document)
        # The sections whose headings are still to come.
        self._coming = [(index, part) for index, part in enumerate(parts) if part.heading]

    def runs(self, runs: Iterable[Inline]) -> str:
        """Wraps each claim in a span. A claim is the text since the previous citation."""
        done: list[str] = []
        pending: list[Inline] = []
        for run in runs:
            pending.append(run)
            if isinstance(run, Citation):
                text = super().runs(pending)
                space = text[: len(text) - len(text.lstrip())]
                done.append(
                    f'{space}<span class="claim {run.claim.status}" '
                    f'data-claim="{escape(run.claim.id)}">{text.lstrip()}</span>'
                )
                pending = []
        return "".join(done) + super().runs(pending)

    def part(self, part: Inset) -> str:
        return "" if part.kind == "legend" else super().part(part)  # The side panel explains.

    def _block(self, block: Block) -> str:
        markup = super()._block(block)
        if isinstance(block, Heading) and block.level == 2 and self._coming:
            index, part = self._coming[0]
            if plain(block.runs) == plain(parse_line(part.heading)):
                del self._coming[0]
                return f'<h2 data-section="{index}"{markup[3:]}'
        if isinstance(block, ChartBlock):
            # A second drawing, for narrow screens. The style sheet shows one of the two.
            narrow = "".join(svgs_for_a_phone(block.plots, str(block.caption)))
            return markup.replace("</svg>", f'</svg><div class="narrow">{narrow}</div>', 1)
        return markup


def view_of(report: Report) -> ReaderView:
    document = compose(report.but(edition="full"), on_screen=True)
    body = iter(range(1, len(report.sections) + 1))
    parts = tuple(
        NamedPart(name=str(next(body)) if s.role == "body" else s.role, heading=s.heading)
        for s in report.sections
    )
    root = html.fragment_fromstring(_Article(document, parts).blocks(document.blocks), "div")
    return ReaderView(
        report=as_json(report),
        title=document.title,
        understood_as=document.reading,
        dateline=document.dateline,
        article=_nodes(root),
        parts=parts,
        numbers={each.source.id: each.number for each in document.references},
        claims=tuple(backing_of(citation, report.language) for citation in document.citations),
        tables={each.id: found for each in report.passages if (found := tables_in(each.text))},
        unread=tuple(Unread(name=each.name, reason=said(each.reason)) for each in report.skipped),
    )


def tables_in(passage: str) -> list[QuotedTable]:
    return [
        QuotedTable(
            columns=tuple(name for name, _ in columns),
            rows=tuple(
                QuotedRow(span=row.span, cells=tuple(row.cells.get(each, "") for each in columns))
                for row in rows
            ),
        )
        for columns, rows in as_tables(rows_of(passage))
    ]


def _nodes(element: Any) -> list[Any]:
    """Turns HTML into nested lists, so that the page never parses markup from a source."""
    nodes = [element.text]
    for child in element:
        nodes += [[child.tag, dict(child.attrib), *_nodes(child)], child.tail]
    return [node for node in nodes if node]
