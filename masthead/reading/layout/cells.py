"""The text of a table's cell, with what its file says about it besides.

Most cells are plain strings. The classes here are strings too, so code that needs only the text
can ignore them.
"""

from datetime import date
from typing import Any, NamedTuple, Self


class Formula(NamedTuple):
    """A formula that sums up other rows of its own column. Rows are counted from 1."""

    first_row: int
    last_row: int
    adds_a_range: bool  # False for an average, say, or a sum of scattered rows.


class Marks(NamedTuple):
    """What shows the part that a cell plays in its table."""

    is_copy: bool = False  # It repeats a merged cell, which begins above it or to its left.
    is_hidden: bool = False  # Its row is hidden.
    is_bold: bool = False
    indent: int = 0  # In any unit, since indents are only compared with each other.
    formula: Formula | None = None


_NO_MARKS = Marks()


class Cell(str):
    marks: Marks = _NO_MARKS


class Shown(Cell):
    """A cell's text, with the exact value that its format has rounded or made ambiguous."""

    value: float | date  # A number is in the unit that is shown: 12.34 for 12%.

    def __new__(cls, text: str, value: float | date) -> Self:
        shown = super().__new__(cls, " ".join(text.split()))
        shown.value = value
        return shown


def marks_of(text: str) -> Marks:
    return text.marks if isinstance(text, Cell) else _NO_MARKS


def marked(text: str, **changes: Any) -> str:
    """The cell with these fields of `Marks` changed, and its white space tidied."""
    text = tidied(text)
    marks = marks_of(text)._replace(**changes)
    if not text or marks == marks_of(text):
        return text
    cell = Shown(text, text.value) if isinstance(text, Shown) else Cell(text)
    cell.marks = marks
    return cell


def merged_copy(text: str) -> str:
    """What stands in each place that a merged cell covers, other than the first."""
    return marked(text, is_copy=True)


def tidied(text: str) -> str:
    """The cell with single spaces. Spaces before its text become its indent."""
    if isinstance(text, Cell):
        return text
    words = " ".join(text.split())
    if not (words and text[0].isspace()):
        return words
    cell = Cell(words)
    cell.marks = Marks(indent=len(text) - len(text.lstrip()))
    return cell
