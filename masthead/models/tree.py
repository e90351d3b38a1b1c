"""The text of a report as a tree: sections hold blocks, and blocks hold statements.

Every format is made from this tree, and so are the `sections` and `claims` of `report.json`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from masthead.models.base import Frozen
from masthead.models.claims import Author, Grounds
from masthead.models.edits import Edit

Role = Literal["introduction", "body", "conclusion"]


@dataclass(frozen=True, slots=True)
class Text:
    text: str  # A newline in it is a line break.
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    marked: bool = False
    link: str = ""  # A web or mail address, or "#anchor".


@dataclass(frozen=True, slots=True)
class Math:
    tex: str
    display: bool = False


@dataclass(frozen=True, slots=True)
class Marker:
    """`[^label]`. In the tree it refers to a footnote. In Markdown it may also end a claim."""

    label: str


Run = Text | Math | Marker


class Authored(Frozen):
    """What all that a user can edit shares. One that claims nothing has no grounds."""

    # Such as "c12". It is the same in every version that has these words, and outlives an edit.
    # What claims nothing gets its id when the report is first edited.
    id: str = ""
    author: Author = "agent"
    grounds: Grounds | None = None
    edit: Edit | None = None


class Statement(Authored):
    """A sentence, a list item or a table's cell. In anybody's Markdown, a whole paragraph."""

    runs: tuple[Run, ...]
    spaced: bool = False  # A space separates it from the statement before. Chinese has none.


class Row(Authored):
    """Evidence may belong to the whole row, or to single cells."""

    cells: tuple[Statement, ...]


class Chart(Frozen):
    """A chart of a table: its first column labels the points, and its figures are the series."""

    kind: Literal["bar", "line"]
    title: str


class Paragraph(Frozen):
    kind: Literal["paragraph"] = "paragraph"
    statements: tuple[Statement, ...]


class Heading(Authored):
    kind: Literal["heading"] = "heading"
    level: int
    runs: tuple[Run, ...]


class Item(Frozen):
    blocks: "tuple[Block, ...]"
    number: int | None = None  # None for a bullet.


class Listing(Frozen):
    kind: Literal["listing"] = "listing"
    items: tuple[Item, ...]


class Table(Frozen):
    kind: Literal["table"] = "table"
    header: Row
    rows: tuple[Row, ...]
    alignments: tuple[str, ...]  # For each column: "left", "center", "right", or empty.
    chart: Chart | None = None


class Formula(Authored):
    kind: Literal["formula"] = "formula"
    tex: str


class Code(Authored):
    kind: Literal["code"] = "code"
    text: str
    language: str = ""


class Quotation(Frozen):
    kind: Literal["quotation"] = "quotation"
    blocks: "tuple[Block, ...]"


class Note(Frozen):
    """The text of a footnote."""

    kind: Literal["note"] = "note"
    label: str
    blocks: "tuple[Block, ...]"


class Rule(Authored):
    kind: Literal["rule"] = "rule"


Block = Annotated[
    Paragraph | Heading | Listing | Table | Formula | Code | Quotation | Note | Rule,
    Field(discriminator="kind"),
]


class Section(Authored):
    heading: str  # Inline Markdown. Empty where the blocks bring their own headings.
    role: Role
    part: str = ""  # The `Part` that it was written as. Empty for a section that the user added.
    in_brief: bool = False  # It sums up or recommends, so the brief edition prints it.
    blocks: tuple[Block, ...]


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Listing):
            for item in block.items:
                yield from walk(item.blocks)
        elif isinstance(block, Quotation | Note):
            yield from walk(block.blocks)


def words_of(runs: Iterable[Run]) -> str:
    """The text on one line, without its formatting."""
    text = "".join(
        run.text if isinstance(run, Text) else f"${run.tex}$" if isinstance(run, Math) else ""
        for run in runs
    )
    return " ".join(text.split())


def row_text(row: Row) -> str:
    return " | ".join(filter(None, (words_of(cell.runs) for cell in row.cells)))


def cell_text(header: Row, row: Row, column: int) -> str:
    """A cell alone says nothing, so its row and column are named: "Acme | Law: New York"."""
    name, value = (words_of(each.cells[column].runs) for each in (header, row))
    parts = (words_of(row.cells[0].runs) if column else "", f"{name}: {value}" if name else value)
    return " | ".join(filter(None, parts))


def statements_of(block: Block) -> Iterator[tuple[Authored, str, int | None]]:
    """Each statement, row and cell of one paragraph or table, with its text and a cell's column.

    Only the cells with evidence of their own are given.
    """
    if isinstance(block, Paragraph):
        yield from ((each, words_of(each.runs), None) for each in block.statements)
    elif isinstance(block, Table):
        for row in block.rows:
            for column, cell in enumerate(row.cells):
                if cell.grounds:
                    yield cell, cell_text(block.header, row, column), column
            yield row, row_text(row), None


def amended(
    blocks: Iterable[Block], changes: Callable[[Authored], dict[str, Any]]
) -> tuple[Block, ...]:
    """The same blocks, with the fields that `changes` gives for each statement, row and cell."""

    def statements(each: Iterable[Statement]) -> tuple[Statement, ...]:
        return tuple(statement.but(**changes(statement)) for statement in each)

    def changed(block: Block) -> Block:
        match block:
            case Paragraph():
                return block.but(statements=statements(block.statements))
            case Table():
                rows = (row.but(cells=statements(row.cells), **changes(row)) for row in block.rows)
                return block.but(rows=tuple(rows))
            case Listing():
                items = (item.but(blocks=amended(item.blocks, changes)) for item in block.items)
                return block.but(items=tuple(items))
            case Quotation() | Note():
                return block.but(blocks=amended(block.blocks, changes))
        return block

    return tuple(map(changed, blocks))
