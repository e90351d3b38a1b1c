"""Quotes the words of a passage that support a claim, with some context, and a table as a table."""

import re
from collections.abc import Iterable, Sequence

from masthead.models.tree import Text
from masthead.publishing.document.printed_rows import PrintedRow, as_tables, rows_of, table_start
from masthead.publishing.elements import Block, Inline, Paragraph, Span, Table
from masthead.text import clean, is_mostly_cjk

_OPENING = 240  # How many characters are shown of a passage in which nothing is marked.
_LEAD = 200  # How many are shown of the lines above a table, which give its title and unit.
_MOST_COLUMNS = 10
_SPACE = re.compile(r"\s+")


def quoted(
    passage: str, spans: Iterable[Span], context: int, *, every_row: bool = False
) -> tuple[list[Inline], list[Block]]:
    """A passage as it is quoted: its opening words, and then any cited rows as tables."""
    marks, rows = sorted(spans), rows_of(passage)
    cited = [row for row in rows if any(_overlap(row.span, mark) for mark in marks)]
    if not rows or (marks and not cited and not every_row):
        return list(excerpt(passage, marks, context)), []
    top, bottom = rows[0].span[0], rows[-1].span[1]
    lead = "\n".join(line for line in passage[:top].splitlines() if "|" not in line)
    head = table_start(passage, rows[0])
    above = [(start, min(end, head)) for start, end in marks if start < head]
    opening = (
        excerpt(passage[:head], above, max(context, _LEAD))
        if above
        else [Text(_abridged(lead, _LEAD // 2, _LEAD // 2).strip())]
    )
    blocks = _tables(passage, rows if every_row or not cited else cited, cited)
    if others := [m for m in marks if m[1] > top and not any(_overlap(r.span, m) for r in rows)]:
        is_below = others[0][0] >= bottom
        blocks.append(Paragraph([*excerpt(passage, others, context * is_below)], "excerpt"))
    return list(opening), blocks


def _tables(passage: str, rows: Sequence[PrintedRow], cited: Sequence[PrintedRow]) -> list[Block]:
    blocks: list[Block] = []
    for columns, members in as_tables(rows):
        if len(columns) > _MOST_COLUMNS:  # No page is wide enough.
            lines = (Text(_tidy(passage[slice(*r.span)]), marked=r in cited) for r in members)
            blocks += [Paragraph([line], "excerpt") for line in lines]
            continue
        grid: list[list[list[Inline]]] = [[[Text(_tidy(name))] for name, _ in columns]]
        for row in members:
            values = (_tidy(row.cells.get(column, "")) for column in columns)
            grid.append([[Text(value, marked=row in cited)] if value else [] for value in values])
        blocks.append(Table(grid, [""] * len(columns), is_excerpt=True))
    return blocks


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def excerpt(passage: str, spans: Iterable[Span], context: int) -> list[Text]:
    """The spans, marked, with about `context` characters either side and "…" for the rest."""
    marks = _joined(passage, sorted(spans))
    context = (context if marks else context + _OPENING) // (
        3 if is_mostly_cjk(passage[:200]) else 1
    )
    if not marks:
        return [Text(_abridged(passage, context, 0))]
    runs = (
        Text(_abridged(passage[: marks[0][0]], 0, context)),
        Text(" … ".join(_tidy(passage[start:end]) for start, end in marks), marked=True),
        Text(_abridged(passage[marks[-1][1] :], context, 0)),
    )
    return [run for run in runs if run.text]


def quotation(passage: str, spans: Sequence[Span]) -> str:
    """The marked words on one line, for a footnote or a cell."""
    pieces = [_tidy(passage[start:end]).strip() for start, end in _joined(passage, sorted(spans))]
    return " … ".join(pieces)


def _joined(passage: str, spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        if joined and not passage[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _abridged(text: str, head: int, tail: int) -> str:
    """About `head` characters of its start and `tail` of its end, cut between words."""
    text = _tidy(text)
    if len(text) <= head + tail + 20:
        return text
    start = re.sub(r" [!-~]{0,20}$", "", text[:head])
    end = re.sub(r"^[!-~]{0,20} ", "", text[len(text) - tail :])
    return f"{start}{' ' if head else ''}…{' ' if tail else ''}{end}"


def _tidy(text: str) -> str:
    """The text on one line. If its lines are a table's rows, a slash parts them."""
    rows = "\n" in text and ("|" in text or bool(rows_of(text)))
    return clean(_SPACE.sub(lambda space: " / " if rows and "\n" in space[0] else " ", text))
