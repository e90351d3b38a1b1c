"""A report as a chat message: Markdown whose citations lead straight to their sources."""

import re
from dataclasses import replace

from masthead.models.base import Frozen
from masthead.models.report import Report
from masthead.models.tree import Text
from masthead.publishing.document import linking
from masthead.publishing.document.citing import SYMBOLS
from masthead.publishing.document.composing import compose
from masthead.publishing.document.opening import explained
from masthead.publishing.document.references import name_of
from masthead.publishing.elements import (
    Block,
    ChartBlock,
    Citation,
    Heading,
    Inline,
    Inset,
    Paragraph,
    lines,
)
from masthead.publishing.markdown import writing
from masthead.publishing.markdown.fences import FENCE
from masthead.publishing.markdown.parsing import safe_link
from masthead.publishing.preflight import DEFAULT_STYLE

_LEFT_OUT = ("contents", "legend", "evidence", "about")
# No cleaned text holds a control character, so none can pose as one of these links.
_CITED = "\x01"
_CITATION = re.compile(rf"\[(\[[^\[\]]*\])\]\({_CITED}(\d+)\)")
_ANCHOR = re.compile(r'(?<!\\)<a id="[\w-]+"></a>')


class CitedSpan(Frozen):
    """Where a citation stands in the text, counted in characters."""

    start: int
    end: int
    url: str
    title: str


class ChatMessage(Frozen):
    text: str
    citations: tuple[CitedSpan, ...] = ()


def as_message(report: Report, own_page: str = "") -> ChatMessage:
    """A file or a query has no address, so its citations lead to `own_page`, if there is one."""
    document = compose(report.but(style=DEFAULT_STYLE, edition="full"), cites_each_row=True)
    blocks = [block for block in document.blocks if _belongs(block)]
    for runs in lines(blocks):
        runs[:] = [part for run in runs for part in _spelt_out(run)]
    linking.drop_dead_links(blocks)
    front: list[Block] = [Heading(1, [Text(document.title)])] if report.title else []
    notes = (document.mark, document.reading)
    front += [Paragraph([Text(note, italic=True)]) for note in notes if note]
    statuses = {citation.claim.status for citation in document.citations}
    legends = (
        explained(f"{status}_legend", report.language) for status in SYMBOLS if status in statuses
    )
    if legend := "".join(legends).strip():
        blocks.append(Paragraph([Text(legend, italic=True)]))
    written = _ANCHOR.sub("", FENCE.sub("", writing.write([*front, *blocks])))
    first, *rest = _CITATION.split(re.sub(r"\n{3,}", "\n\n", written).strip())

    sources = {reference.number: reference.source for reference in document.references}
    pieces, length, spans = [first], len(first), []
    for shown, number, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        source = sources[int(number)]
        if url := safe_link(source.url) or own_page:
            shown = f"[{shown}]({url.replace('(', '%28').replace(')', '%29')})"
            end = length + len(shown)
            spans.append(CitedSpan(start=length, end=end, url=url, title=name_of(source)))
        pieces += [shown, after]
        length += len(shown) + len(after)
    return ChatMessage(text="".join(pieces), citations=tuple(spans))


def _belongs(block: Block) -> bool:
    """A message has no appendices, and no charts, which only repeat their tables."""
    is_apparatus = isinstance(block, Inset) and block.kind in _LEFT_OUT
    return not (is_apparatus or isinstance(block, ChartBlock))


def _spelt_out(run: Inline) -> list[Inline]:
    if not isinstance(run, Citation):
        return [run]
    numbers = sorted({support.reference.number for support in run.supports})
    labels = zip(run.labels, numbers, strict=True)
    tags = [Text(" "), Text(run.tag.text, italic=len(run.tag.text) > 1)] if run.tag else []
    return [*(replace(shown, link=f"{_CITED}{number}") for shown, number in labels), *tags]
