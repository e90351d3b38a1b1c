"""grid.html: one file with no script and no request, in which a cell opens to show its evidence."""

from collections.abc import Callable
from functools import partial
from html import escape

from masthead.models.grid import Cell, Grid, GridColumn, GridRow
from masthead.publishing.document.excerpts import excerpt
from masthead.publishing.grids import words
from masthead.publishing.grids.quotations import Quotation, Quotations
from masthead.publishing.grids.words import word
from masthead.publishing.html.hypertext import asset
from masthead.publishing.labels import label
from masthead.publishing.markdown.parsing import safe_link
from masthead.text import clean, one_line

_CONTEXT_CHARACTERS = 120
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

# Given a cell's name and a quotation, it gives the address of the page that shows its source.
LinkToOriginal = Callable[[str, Quotation], str]


def render(grid: Grid, original: LinkToOriginal = lambda *_: "") -> bytes:
    language, title = grid.language, escape(one_line(words.title_of(grid), 400))
    quotations = Quotations(grid.passages, grid.sources)
    size = word("size", language).format(len(grid.rows)) + label("stop", language)
    legend = " ".join([size, word("open", language), word("method", language)])
    headings = "".join(_heading(grid, place) for place in range(len(grid.columns)))
    rows = "\n".join(_row(row, grid, quotations, original) for row in grid.rows)
    page = f"""\
<!doctype html>
<html lang="{escape(language)}"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer"><link rel="icon" href="data:,">
<title>{title}</title><style>
{asset("grid.css")}</style></head>
<body><header><h1>{title}</h1><p>{escape(legend)}</p></header>
<main tabindex="0"><table>
<thead><tr><th scope="col">{word(grid.rows_are, language)}</th>{headings}</tr></thead>
<tbody>
{rows}
</tbody></table></main></body></html>
"""
    return clean(page).encode()


def _heading(grid: Grid, place: int) -> str:
    column, language = grid.columns[place], grid.language
    tally = words.tally((row.cells[place] for row in grid.rows), language)
    name = escape(words.heading_of(column, language))
    return (
        f'<th scope="col"><details><summary>{name}</summary>'
        f"<p>{escape(column.question)}</p></details><small>{tally}</small></th>"
    )


def _row(row: GridRow, grid: Grid, quotations: Quotations, original: LinkToOriginal) -> str:
    cells = (
        _cell(
            cell,
            column,
            quotations.of(cell),
            grid.language,
            partial(original, f"{row.name} · {column.name}"),
        )
        for column, cell in zip(grid.columns, row.cells, strict=True)
    )
    note = row.note and f"<small>{escape(row.note)}</small>"
    return f'<tr><th scope="row">{escape(row.name)}{note}</th>{"".join(cells)}</tr>'


def _cell(
    cell: Cell,
    column: GridColumn,
    quotations: list[Quotation],
    language: str,
    original: Callable[[Quotation], str],
) -> str:
    shown, note = escape(words.cell_text(cell, language)), words.note_on(cell, language)
    kinds = [cell.status, *["number"] * (column.type == "number")]
    if cell.author == "user":
        kinds.append("corrected")
        shown += f"<small>{word('corrected', language)}</small>"
    evidence = note and f"<p>{escape(note)}</p>"
    for each in quotations:
        evidence += f"<p><b>{escape(each.finding.answer)}</b></p>" * (len(quotations) > 1)
        evidence += _quotation(each, language)
        if address := original(each):
            evidence += f'<p><a href="{escape(address)}">{label("original", language)}</a></p>'
    content = f"<details><summary>{shown}</summary>{evidence}</details>" if evidence else shown
    return f'<td class="{" ".join(kinds)}">{content}</td>'


def _quotation(quotation: Quotation, language: str) -> str:
    texts = {passage.id: passage.text for passage in quotation.passages}
    runs = (
        run
        for span in quotation.spans
        for run in excerpt(texts[span.passage], [(span.start, span.end)], _CONTEXT_CHARACTERS)
    )
    quoted = "".join(f"<mark>{escape(r.text)}</mark>" if r.marked else escape(r.text) for r in runs)
    credit = escape(quotation.credit(language))
    if link := safe_link(quotation.source.url if quotation.source else ""):
        credit = f'<a href="{escape(link)}">{credit}</a>'
    return f"<blockquote>{quoted or escape(quotation.finding.quote)}</blockquote><p>{credit}</p>"
