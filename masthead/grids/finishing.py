"""Turns a column's stored cells into those that users see: corrected, and in one unit."""

import re
from collections.abc import Sequence

from masthead.checking.figures.units import BARE
from masthead.errors import InputError
from masthead.grids.units import SharedUnit, quantity_of, shared_unit, tidy
from masthead.grids.values import iso_text, read_date, read_numbers, read_yes_or_no
from masthead.models.grid import Cell, GridColumn, GridValue
from masthead.phrases import Phrase
from masthead.text import one_line

_BOUNDS = {"~": "about", ">": "more than", "<": "less than"}


def finished(
    column: GridColumn, cells: Sequence[Cell], corrections: Sequence[str | None]
) -> tuple[GridColumn, list[Cell]]:
    """`corrections` has the user's text for each cell, or None."""
    shared = SharedUnit()
    if column.type == "number":
        written = [each.value for each in cells if isinstance(each.value, str)]
        written = written or list(filter(None, corrections))
        shared = shared_unit(column, filter(None, map(quantity_of, written)))
        cells = [_in_unit(cell, shared) for cell in cells]
    return column.but(unit=shared.label), [
        cell if text is None else _corrected(cell, column, text, shared)
        for cell, text in zip(cells, corrections, strict=True)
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
        raise InputError(Phrase("not_a_date", told, text=one_line(text, 40)))
    raise InputError(Phrase("not_yes_or_no", "This column takes yes or no."))


def _with_unit(number: str, label: str) -> str:
    """ "12" in a column of "USD millions" is "12 million USD"."""
    if scaled := re.fullmatch(r"(.*?) ?(?:(thousand|[mb]illion|trillion)s|× ([\d,]+))", label):
        if scaled[3] and (quantity := quantity_of(number)):
            return f"{tidy(quantity.value * int(scaled[3].replace(',', '')))} {scaled[1]}".strip()
        return f"{number} {scaled[2]} {scaled[1]}".strip()
    return f"{number} {label}".strip()


def _in_unit(cell: Cell, shared: SharedUnit) -> Cell:
    if not isinstance(cell.value, str):
        return cell
    if (quantity := quantity_of(cell.value)) is None:
        return _noted(cell, "It is not one number, so sums leave it out.")
    if (value := shared.express(quantity)) is None:
        unit = f"in {shared.label}" if shared.label else "a plain number"
        return _noted(cell, f"It is not {unit} like the others, so sums leave it out.")
    if bound := _BOUNDS.get(read_numbers(cell.value)[0].lead.bound):
        cell = _noted(cell, f"The source says {bound} this.")
    return cell.but(value=value)


def _noted(cell: Cell, note: str) -> Cell:
    return cell.but(note=f"{note} {cell.note}".strip())


def _corrected(cell: Cell, column: GridColumn, text: str, shared: SharedUnit) -> Cell:
    """If the column has been given another type since, the user's text stays as it is."""
    if not text:
        return Cell(status="not_stated", author="user", replaced=cell)
    value = _typed(column, text)
    own = Cell(value=text if value is None else value, status="found", author="user", replaced=cell)
    return _in_unit(own, shared) if column.type == "number" else own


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
