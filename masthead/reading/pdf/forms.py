"""Puts what was typed into a PDF form among the words of its page."""

from masthead.reading.pdf.annotations import Entry
from masthead.reading.pdf.geometry import SLACK, Box, Word, in_order
from masthead.reading.pdf.tables.grids import Grid

_USUAL_SIZE = 10.0


def with_entries(words: list[Word], entries: list[Entry], grids: list[Grid]) -> list[Word]:
    """Each entry goes beside the words that ask for it, or else is given its field's name."""
    last = words[-1].order if words else 0
    placed = []
    for entry in sorted(entries, key=lambda entry: (round(entry.box.top), entry.box.left)):
        box, half = entry.box, _USUAL_SIZE / 2
        own = Word(box.left, box.y - half, box.right, box.y + half, entry.text, last + 2)
        level = [word for word in words if box.top - 2 < word.y < box.bottom + 2]
        before = max((one for one in level if one.x < own.x), key=lambda one: one.x, default=None)
        after = min((one for one in level if one.x > own.x), key=lambda one: one.x, default=None)
        if entry.is_tick and after and after.left - box.right < 2 * after.height:
            own.order, own.top, own.bottom = after.order - 0.5, after.top, after.bottom
        elif before:
            own.order, own.top, own.bottom = before.order + 0.5, before.top, before.bottom
        elif not any(grid.box.holds(own) for grid in grids):
            label = _words_above(box, words) or entry.name
            own.text = f"{label.rstrip(':')}: {entry.text}" if label else entry.text
        placed.append(own)
    return in_order(words + placed)


def _words_above(box: Box, words: list[Word]) -> str:
    return " ".join(
        word.text
        for word in words
        if box.left - SLACK < word.x < box.right and 0 < box.top - word.y < 1.5 * word.height
    )
