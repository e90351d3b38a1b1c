"""Puts a grid into a report: a table in which each cell cites its own passages."""

from collections.abc import Iterator, Sequence

from masthead.models import tree
from masthead.models.claims import Grounds
from masthead.models.grid import Cell, Grid
from masthead.models.report import Report
from masthead.publishing.grids import words
from masthead.publishing.grids.quotations import Quotations
from masthead.publishing.grids.words import word
from masthead.publishing.labels import label
from masthead.publishing.lasting_ids import unused_ids
from masthead.text import one_line

# Each cell adds a passage to the report's evidence, so a larger grid is printed only in part.
_MOST_CELLS, _MOST_ROWS = 800, 200
_MOST_ROWS_OF_A_MEMO = 12


def with_grid(report: Report, section: int, grid: Grid, places: Sequence[int]) -> Report:
    """Ends a section with the grid's columns at these places, and a note on what they lack."""
    language, quotations = report.language, Quotations(grid.passages, grid.sources)
    ids = unused_ids(claim.id for claim in report.claims)
    columns = [grid.columns[place] for place in places]
    shown = grid.rows[: min(_MOST_ROWS, _MOST_CELLS // len(places))]
    if report.shape == "memo" and len(shown) > _MOST_ROWS_OF_A_MEMO:
        shown = ()
    headings = [word(grid.rows_are, language), *(words.heading_of(c, language) for c in columns)]
    rows = [
        (_plain(row.name), *(_cell(row.cells[p], quotations, ids, language) for p in places))
        for row in shown
    ]
    table = tree.Table(
        header=tree.Row(cells=tuple(map(_plain, headings))),
        rows=tuple(tree.Row(cells=cells) for cells in rows),
        alignments=("", *("right" if column.type == "number" else "" for column in columns)),
    )
    note = tree.Paragraph(statements=(_plain(_note(grid, places, len(shown), language)),))
    sections = list(report.sections)
    added = (table, note) if shown else (note,)
    sections[section] = sections[section].but(blocks=(*sections[section].blocks, *added))

    cited = {key for row in rows for cell in row if cell.grounds for key in cell.grounds.passages}
    passages = {p.id: p for p in (*report.passages, *(p for p in grid.passages if p.id in cited))}
    sources = {source.id: source for source in (*grid.sources, *report.sources)}
    return report.but(
        sections=tuple(sections),
        passages=tuple(passages.values()),
        sources=tuple({p.source: sources[p.source] for p in passages.values()}.values()),
    )


def _cell(cell: Cell, quotations: Quotations, ids: Iterator[str], language: str) -> tree.Statement:
    text = words.cell_text(cell, language)
    if cell.author == "user":
        return _plain(text + label("brackets", language).format(word("corrected", language)))
    own = quotations.of(cell)
    passages = tuple(dict.fromkeys(passage.id for each in own for passage in each.passages))
    if not passages or cell.status not in ("found", "disputed"):
        return tree.Statement(runs=(tree.Text(text, italic=True),))
    if cell.status == "disputed":
        text = " / ".join(dict.fromkeys(each.finding.answer for each in own))
    grounds = Grounds(
        status="disputed" if cell.status == "disputed" else "supported",
        passages=passages,
        spans=tuple(dict.fromkeys(span for each in own for span in each.spans)),
        quote=own[0].finding.quote,
        independent_sources=1,
    )
    return _plain(text).but(id=next(ids), grounds=grounds)


def _note(grid: Grid, places: Sequence[int], shown: int, language: str) -> str:
    colon, stop = label("colon", language), label("stop", language)
    tallies = (
        grid.columns[p].name + colon + words.tally((row.cells[p] for row in grid.rows), language)
        for p in places
    )
    cut = word("first_rows" if shown else "no_rows", language).format(
        shown=shown, rows=len(grid.rows)
    )
    parts = [*[cut] * (shown < len(grid.rows)), *(each + stop for each in tallies)]
    return (" " * stop.isascii()).join([*parts, word("method", language)])


def _plain(text: str) -> tree.Statement:
    return tree.Statement(runs=(tree.Text(one_line(text, 4000)),))
