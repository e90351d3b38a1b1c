"""PowerPoint: each slide's text, tables, chart data and speaker's notes."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from masthead.reading.office import checked_archive
from masthead.reading.passages import Block, Content
from masthead.reading.properties import from_properties
from masthead.reading.tables import cell_text, table_text


def read(data: bytes) -> Content:
    deck = Presentation(checked_archive(data))
    blocks = (
        Block("\n\n".join(filter(None, _slide(slide))), f"slide {number}")
        for number, slide in enumerate(deck.slides, 1)
    )
    return from_properties(blocks, deck.core_properties.title, deck.core_properties.author)


def _slide(slide: Slide) -> Iterator[str]:
    title = slide.shapes.title
    yield from _shapes(sorted(slide.shapes, key=lambda shape: shape != title))
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
        yield notes.text


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif shape.has_text_frame:
            yield shape.text_frame.text.strip()
        elif getattr(shape, "has_table", False):
            yield table_text(_cells(shape.table), None)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)


def _cells(table: Any) -> list[list[str]]:
    rows = [list(row.cells) for row in table.rows]
    texts = [[cell.text for cell in row] for row in rows]
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            if cell.is_merge_origin:
                for covered in texts[top : top + cell.span_height]:
                    width = len(covered[left : left + cell.span_width])
                    covered[left : left + width] = [cell.text] * width
    return texts


def _chart(chart: Any) -> Iterator[str]:
    title = chart.chart_title.text_frame.text if chart.has_title else ""
    try:
        plots = [(plot.categories.flattened_labels, list(plot.series)) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # python-pptx does not know every kind of chart.
        plots = []
    for labels, series in plots:
        columns = [[" ".join(label) for label in labels], *(each.values for each in series)]
        rows = [list(map(cell_text, row)) for row in zip_longest(*columns)]
        yield table_text([["", *(each.name for each in series)], *rows], 1, title)
    if not plots:
        yield title
