"""Numbers the tables and charts, and gives each its title."""

import re
from collections.abc import Iterator
from itertools import count, zip_longest

from masthead.models.report import Report
from masthead.models.tree import Text
from masthead.publishing.document.citing import Citations, citations_in
from masthead.publishing.document.drawing import legible
from masthead.publishing.document.plots import plots_of
from masthead.publishing.elements import (
    Block,
    Caption,
    ChartBlock,
    Heading,
    Inline,
    Paragraph,
    Table,
    lines,
    plain,
)
from masthead.publishing.labels import label
from masthead.publishing.layout import width_of
from masthead.publishing.markdown.parsing import parse_line
from masthead.text import one_line

_CAPTION = re.compile(r"(?:table|表格?)\s*\d{0,3}\s*[:：.\u3000]\s*(.+)", re.IGNORECASE)
_MENTION = re.compile(r"\btables? \w?\d|表 ?\d", re.IGNORECASE)
_WIDEST_TITLE = 48  # In ems.


def written_caption(block: Block) -> str:
    """The title in a heading or a bold line such as "Table: Sales by region"."""
    is_bold = isinstance(block, Paragraph) and all(getattr(r, "bold", False) for r in block.runs)
    if isinstance(block, Heading | Paragraph) and (is_bold or isinstance(block, Heading)):
        found = _CAPTION.fullmatch(plain(block.runs))
        return found[1] if found else ""
    return ""


def caption_tables(report: Report, sections: list[list[Block]], *, is_ours: bool) -> None:
    texts = (plain(runs) for blocks in sections for runs in lines(blocks))
    if not is_ours and any(map(_MENTION.search, texts)):
        return  # Somebody else's Markdown, whose author has numbered them.
    numbers = count(1)
    for blocks in sections:
        blocks[:] = _captioned(blocks, numbers, report, is_ours)


def _captioned(
    blocks: list[Block], numbers: Iterator[int], report: Report, is_ours: bool
) -> Iterator[Block]:
    heading, title = plain(parse_line(report.title)), ""
    for block, following in zip_longest(blocks, blocks[1:]):
        # In our own reports, a caption whose table failed the checks is dropped too.
        if (isinstance(following, Table) or is_ours) and (found := written_caption(block)):
            title = found
            continue
        if isinstance(block, Heading):
            heading = plain(block.runs)
        if isinstance(block, Table):
            derived = _from_header(block, heading, report.language)
            name = label("table", report.language)
            block.caption = Caption(name, next(numbers), title or derived, is_written=bool(title))
        title = ""
        yield block


def _from_header(table: Table, heading: str, language: str) -> str:
    first, *rest = (one_line(plain(cell)) for cell in table.rows[0])
    if not (first and rest and all(rest)):
        return heading
    listed = label("listing", language).join(rest[:-1])
    listed = label("and", language).join(filter(None, (listed, rest[-1])))
    title = label("by", language).format(heading=heading, rows=first, columns=listed)
    return title if width_of(title) <= _WIDEST_TITLE else heading


def add_charts(sections: list[list[Block]], citations: Citations, language: str) -> None:
    numbers = count(1)
    for blocks in sections:
        for table in [block for block in blocks if isinstance(block, Table)]:
            if not table.chart:
                continue
            index, chart = table.chart
            title = plain(parse_line(chart.title)) or (table.caption.title if table.caption else "")
            # Bars lie on their sides, so they have room for labels that a line has not.
            forms = (plots_of(table, kind, title) for kind in (chart.kind, "bar"))
            if plots := next(filter(legible, forms), None):
                caption = Caption(label("figure", language), next(numbers), title)
                credit = _credit(table, citations, language)
                after = next(i for i, block in enumerate(blocks, 1) if block is table)
                blocks.insert(after, ChartBlock(index, caption, plots, credit))


def _credit(table: Table, citations: Citations, language: str) -> list[Inline]:
    rows = citations_in(table)
    supports = tuple(support for row in rows for support in row.supports)
    first = {support.reference.number: support for support in reversed(supports)}
    credit: list[Inline] = []
    for _, support in sorted(first.items()):
        source = support.reference.source
        own = tuple(each for each in supports if each.reference is support.reference)
        lead = label("sources" if len(first) > 1 else "source", language) + label("colon", language)
        name = one_line(source.publisher or source.title or source.file, 60)
        credit += [Text(("; " if credit else lead) + name + " "), *citations.labels(own)]
    for status in sorted({"unchecked", "unsupported"} & {row.claim.status for row in rows}):
        credit.append(Text((" " if credit else "") + label(f"{status}_figures", language)))
    return credit
