"""Turns a column's stored cells into those that users see: corrected, and in one unit."""

import re
from collections.abc import Sequence

from masthead.checking.figures.units import BARE
from masthead.errors import InputError
from masthead.grids.notes import note
from masthead.grids.units import SharedUnit, quantity_of, shared_unit, tidy
from masthead.grids.values import iso_text, read_date, read_numbers, read_yes_or_no
from masthead.models.grid import Cell, GridColumn, GridValue
from masthead.phrases import Phrase
from masthead.text import one_line


def finished(
    column: GridColumn, cells: Sequence[Cell], corrections: Sequence[str | None], language: str
) -> tuple[GridColumn, list[Cell]]:
    """`corrections` has the user's text for each cell, or None."""
    own = [None if text is None else _as_corrected(column, text) for text in corrections]
    if column.type == "number":
        written = [each.value for each in cells if isinstance(each.value, str)]
        written = written or list(filter(None, corrections))
        shared = shared_unit(column, filter(None, map(quantity_of, written)))
        column = column.but(unit=shared.label)
        cells = [_in_unit(cell, shared, language) for cell in cells]
        own = [cell and _in_unit(cell, shared, language) for cell in own]
    return column, [
        theirs.but(replaced=cell) if theirs else cell
        for cell, theirs in zip(cells, own, strict=True)
    ]


def correction_to_store(column: GridColumn, text: str) -> str:
    """Raises InputError unless the text is of the column's type.

    A bare number is meant in the unit that the column has now, and that may change later.
    """
    if not text or column.type in ("text", "list"):
        return text
    if column.type == "number":
        if (quantity := quantity_of(text)) is None:
            told = f"{one_line(text, 40)} is not one number. Write it like 1250 or $1.2 million."
            raise InputError(Phrase("not_a_number", told, text=one_line(text, 40)))
        is_bare = quantity.units == (BARE,) and not re.search(r"[^\W\d]", text)
        return _with_unit(text, column.unit) if is_bare else text
    if _typed(column, text) is not None:
        return text
    if column.type == "date":
        told = f"{one_line(text, 40)} is not a clear date. Write it like 2024-03-05."
        raise InputError(Phrase("not_a_clear_date", told, text=one_line(text, 40)))
    raise InputError(Phrase("not_yes_or_no", "This column takes yes or no."))


def _with_unit(number: str, label: str) -> str:
    """In a column of "USD millions", 12 is "12 million USD"."""
    if scaled := re.fullmatch(r"(.*?) ?(?:(thousand|[mb]illion|trillion)s|× ([\d,]+))", label):
        if scaled[3] and (quantity := quantity_of(number)):
            return f"{tidy(quantity.value * int(scaled[3].replace(',', '')))} {scaled[1]}".strip()
        return f"{number} {scaled[2]} {scaled[1]}".strip()
    return f"{number} {label}".strip()


def _in_unit(cell: Cell, shared: SharedUnit, language: str) -> Cell:
    if not isinstance(cell.value, str):
        return cell

    def noted(name: str) -> Cell:
        return cell.but(note=f"{note(name, language)} {cell.note}".strip()) if name else cell

    if (quantity := quantity_of(cell.value)) is None:
        return noted("range")
    if (value := shared.express(quantity)) is None:
        return noted("other_unit")
    return noted(read_numbers(cell.value)[0].lead.bound).but(value=value)


def _as_corrected(column: GridColumn, text: str) -> Cell:
    """If the column has been given another type since, the user's text stays as it is."""
    if not text:
        return Cell(status="not_stated", author="user")
    value = _typed(column, text)
    return Cell(value=text if value is None else value, status="found", author="user")


def _typed(column: GridColumn, text: str) -> GridValue:
    match column.type:
        case "date":
            return iso_text(day) if (day := read_date(text)) else None
        case "yes/no":
            return read_yes_or_no(text)
        case "list":
            return tuple(filter(None, map(str.strip, re.split(r"[;；\n]", text))))
        case _:
            return text
