"""A report for the web app's reader: the published text, with each claim made clickable."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import Any

from lxml import html

from masthead.models.base import Frozen
from masthead.models.report import Report
from masthead.models.report_json import ReportJson
from masthead.publishing.document.composing import compose
from masthead.publishing.document.printed_rows import as_tables, rows_of
from masthead.publishing.elements import Citation, Inline, Inset, Span
from masthead.publishing.html.hypertext import Markup
from masthead.publishing.report_json import as_json
from starter.app.reports.evidence import Backing, SectionReview, backing_of

# The side panel and the toolbar take the place of these.
_SHOWN_ELSEWHERE = {"contents", "legend", "evidence", "about"}


class NamedPart(Frozen):
    name: str  # As `redo` takes it.
    heading: str


class QuotedRow(Frozen):
    span: Span
    cells: tuple[str, ...]


class QuotedTable(Frozen):
    columns: tuple[str, ...]
    rows: tuple[QuotedRow, ...]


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
    reviews: tuple[SectionReview, ...] = ()


class _Article(Markup):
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
        return "" if part.kind in _SHOWN_ELSEWHERE else super().part(part)


@lru_cache(maxsize=32)
def view_of(report: Report) -> ReaderView:
    document = compose(report.but(edition="full"))
    root = html.fragment_fromstring(_Article(document).blocks(document.blocks), "div")
    body = iter(range(1, len(report.sections) + 1))
    return ReaderView(
        report=as_json(report),
        title=document.title,
        understood_as=document.reading,
        dateline=document.dateline,
        article=_nodes(root),
        parts=tuple(
            NamedPart(name=str(next(body)) if s.role == "body" else s.role, heading=s.heading)
            for s in report.sections
        ),
        numbers={each.source.id: each.number for each in document.references},
        claims=tuple(backing_of(citation, report.language) for citation in document.citations),
        tables={each.id: found for each in report.passages if (found := _tables(each.text))},
    )


def _tables(passage: str) -> list[QuotedTable]:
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
