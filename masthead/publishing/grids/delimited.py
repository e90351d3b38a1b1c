"""grid.csv: a line for each row. Its values come first, and then the evidence for each."""

import csv
import io
import unicodedata

from masthead.models.grid import Grid, GridValue
from masthead.publishing.grids import words
from masthead.publishing.grids.quotations import Quotations
from masthead.publishing.grids.words import word
from masthead.publishing.labels import label
from masthead.text import clean

Field = str | int | float


def render(grid: Grid) -> bytes:
    language, quotations = grid.language, Quotations(grid.passages, grid.sources)
    about = (label("status", language), word("quotation", language), label("source", language))
    header: list[Field] = [
        word(grid.rows_are, language),
        *(words.heading_of(column, language) for column in grid.columns),
        *(c.name + label("colon", language) + each for c in grid.columns for each in about),
    ]
    lines = [header]
    for row in grid.rows:
        lines.append([row.name, *(_value(cell.value, language) for cell in row.cells)])
        for cell in row.cells:
            own = quotations.of(cell)
            lines[-1] += [
                words.standing(cell, language),
                " … ".join(dict.fromkeys(each.finding.quote for each in own)),
                "; ".join(dict.fromkeys(each.credit(language) for each in own)),
            ]
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_harmless(field) for field in line] for line in lines)
    return file.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Chinese.


def _value(value: GridValue, language: str) -> Field:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return words.value_text(value, language)


def _harmless(field: Field) -> Field:
    """Text on one line, with an apostrophe before any that a spreadsheet would run."""
    if not isinstance(field, str):
        return field
    text = " ".join(clean(field).split())
    is_formula = unicodedata.normalize("NFKC", text[:1]).startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text
