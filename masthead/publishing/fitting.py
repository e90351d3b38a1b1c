"""How large a memo's type may be, if it is to fit two pages."""

from math import ceil

from masthead.publishing.elements import (
    Block,
    BlockQuote,
    Code,
    Document,
    Heading,
    Inset,
    Listing,
    NoteDefinition,
    Paragraph,
    Table,
)
from masthead.publishing.layout import as_shown, grid_of, width_of

MEMO_PAGES = 2
MEMO_SCALES = (1.0, 0.95, 0.9, 0.85, 0.8)
MEMO_MARGIN_MILLIMETRES = 19
MEMO_LEADING = 1.35  # Of the type's size.

_PAGE_POINTS = {"a4": (595, 842), "letter": (612, 792)}
_MARGINS = 2 * MEMO_MARGIN_MILLIMETRES * 72 / 25.4
_USABLE = 0.92  # Of a page. Headings and short tables are not split, so they leave room unused.
_SIZES = {"body": 10, "note": 8, "reference": 8.5}


def estimated_scale(document: Document) -> float:
    """For Word, whose pages cannot be counted here. A text that is far too long is not shrunk."""
    width, height = (side - _MARGINS for side in _PAGE_POINTS[document.report.paper])
    for scale in MEMO_SCALES:
        page = _Measure(width / scale, document.report.language)
        head = page.text(document.title, 16, 40) + page.text(document.reading, 10, 30)
        if (head + page.blocks(document.blocks)) * scale <= MEMO_PAGES * height * _USABLE:
            return scale
    return MEMO_SCALES[-1] if head + page.blocks(document.blocks) < 3 * height else 1


class _Measure:
    """Heights in points, at full size."""

    def __init__(self, width: float, language: str) -> None:
        self._width, self._language = width, language

    def text(self, text: str, size: float, space: float, share: float = 1) -> float:
        lines = (ceil(width_of(line) * size / (self._width * share)) for line in text.split("\n"))
        return sum(lines) * size * MEMO_LEADING + space

    def blocks(self, blocks: list[Block], share: float = 1) -> float:
        return sum(self._block(block, share) for block in blocks)

    def _block(self, block: Block, share: float) -> float:
        match block:
            case Paragraph():
                return self.text(as_shown(block.runs), _SIZES.get(block.style, 10), 5, share)
            case Heading():
                return self.text(as_shown(block.runs), 11.5, 15)
            case Listing():
                return sum(self.blocks(item.blocks, share * 0.93) for item in block.items)
            case Table():
                grid = grid_of(block, self._language)
                rows = (
                    max(
                        self.text(as_shown(cell), grid.points, 5, 0.85 * own * grid.breadth)
                        for cell, own in zip(row, grid.shares, strict=True)
                    )
                    for row in grid.rows
                )
                return sum(rows) + 40
            case Code():
                return self.text(block.text, 9, 5)
            case Inset():
                return self.blocks(block.blocks, share) + 24 * bool(block.title)
            case BlockQuote() | NoteDefinition():
                return self.blocks(block.blocks, share * 0.93)
        return 30
