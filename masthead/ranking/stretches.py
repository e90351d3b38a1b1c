"""Cuts sources into stretches for the Reader, and chooses among them when there is too much."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from masthead.models.marks import Stretch


class Extent(NamedTuple):
    """A passage without its text."""

    position: int
    tokens: int
    locator: str
    table: int | None


Piece = Sequence[Extent]  # Passages that are read together or not at all.
Place = tuple[str, int]  # A source, and the position of one of its passages.


def pieces_of(extents: Sequence[Extent], longest: int) -> list[Piece]:
    """Cut a source into pieces. A long one is cut at pages or headings, not inside tables."""
    if _tokens(extents) <= longest:
        return [extents] if extents else []
    pages: list[list[Extent]] = []
    for extent in extents:
        last = pages[-1][-1] if pages else None
        if last and (last.locator == extent.locator or _share_a_table(last, extent)):
            pages[-1].append(extent)
        else:
            pages.append([extent])
    return [piece for page in pages for piece in _packed(_unbroken(page, longest), longest)]


def choose(
    pieces: Mapping[str, Sequence[Piece]], best: Iterable[Place], tokens: int, per_source: int = 0
) -> dict[str, list[Piece]]:
    """The pieces that hold the `best` places, taken in that order until `tokens` are spent.

    `per_source` is the cost of a call's instructions and reply, charged once for each source.
    """
    holding = {(s, each.position): piece for s in pieces for piece in pieces[s] for each in piece}
    chosen: dict[str, dict[int, Piece]] = {}
    for source, position in best:
        piece = holding.get((source, position))
        if piece is None or piece[0].position in chosen.get(source, ()):
            continue
        cost = _tokens(piece) + (0 if source in chosen else per_source)
        if cost <= tokens:
            tokens -= cost
            chosen.setdefault(source, {})[piece[0].position] = piece
    return {source: [own[start] for start in sorted(own)] for source, own in chosen.items()}


def stretches_of(source: str, pieces: Sequence[Piece], longest: int) -> list[Stretch]:
    """Pack the pieces of one source into as few of the Reader's calls as possible."""
    return [
        Stretch(source=source, ranges=_ranges(together), tokens=_tokens(together))
        for together in _packed(pieces, longest)
    ]


def _unbroken(page: Piece, longest: int) -> list[Piece]:
    """Single passages, and whole tables unless they are too long for any call."""
    parts: list[Piece] = []
    for table, run in groupby(page, lambda extent: extent.table):
        rows = list(run)
        is_whole = table is not None and _tokens(rows) <= longest
        parts += [rows] if is_whole else [[extent] for extent in rows]
    return parts


def _packed(parts: Iterable[Piece], longest: int) -> list[list[Extent]]:
    packs: list[list[Extent]] = []
    room = 0
    for part in parts:
        if not packs or _tokens(part) > room:
            packs.append([])
            room = longest
        packs[-1] += part
        room -= _tokens(part)
    return packs


def _ranges(extents: Piece) -> tuple[tuple[int, int], ...]:
    ranges: list[tuple[int, int]] = []
    for extent in extents:
        start = ranges.pop()[0] if ranges and ranges[-1][1] == extent.position else extent.position
        ranges.append((start, extent.position + 1))
    return tuple(ranges)


def _share_a_table(first: Extent, second: Extent) -> bool:
    return first.table is not None and first.table == second.table


def _tokens(extents: Iterable[Extent]) -> int:
    return sum(extent.tokens for extent in extents)
