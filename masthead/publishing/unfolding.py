"""Turns a report's tree into the elements of a page. A marker stands after each claim."""

from collections.abc import Iterable, Iterator
from itertools import count

from masthead.models import tree
from masthead.models.tree import Marker, Math, Text
from masthead.publishing.elements import (
    Block,
    BlockQuote,
    Code,
    Heading,
    Inline,
    Item,
    Listing,
    NoteDefinition,
    Paragraph,
    Rule,
    Table,
    merged,
)


def unfold(sections: Iterable[tree.Section]) -> list[list[Block]]:
    """The elements of each section, without its heading."""
    charts = count()
    return [_blocks(section.blocks, charts) for section in sections]


def _blocks(blocks: Iterable[tree.Block], charts: Iterator[int]) -> list[Block]:
    return [_block(block, charts) for block in blocks]


def _block(block: tree.Block, charts: Iterator[int]) -> Block:
    match block:
        case tree.Paragraph():
            return Paragraph(merged([run for each in block.statements for run in _runs(each)]))
        case tree.Heading():
            return Heading(block.level, list(block.runs))
        case tree.Listing():
            return Listing([Item(_blocks(i.blocks, charts), i.number) for i in block.items])
        case tree.Table():
            rows = [_cells(row) for row in (block.header, *block.rows)]
            chart = (next(charts), block.chart) if block.chart else None
            return Table(rows, list(block.alignments), chart=chart)
        case tree.Formula():
            return Math(block.tex, display=True)
        case tree.Code():
            return Code(block.text, block.language)
        case tree.Quotation():
            return BlockQuote(_blocks(block.blocks, charts))
        case tree.Note():
            return NoteDefinition(block.label, _blocks(block.blocks, charts))
        case tree.Rule():
            return Rule()


def _runs(statement: tree.Statement) -> list[Inline]:
    return [*[Text(" ")] * statement.spaced, *statement.runs, *_marker(statement)]


def _cells(row: tree.Row) -> list[list[Inline]]:
    cells = [_runs(cell) for cell in row.cells]
    cells[-1] += _marker(row)
    return cells


def _marker(authored: tree.Authored) -> list[Inline]:
    return [Marker(authored.id)] if authored.grounds else []
