"""The binary structures of Word 97 to 2003, as [MS-DOC] specifies them."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from struct import calcsize, unpack_from
from typing import Any, NamedTuple

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.layout.numbering import BULLET, ListLevel
from masthead.reading.old_office.compound import CompoundFile

Formats = dict[int, bytes]  # Operands, by the code of the property that they set.

# The places of tables in the file's header.
_STYLES, _LETTER_PAGES, _PARAGRAPH_PAGES, _FONTS, _PIECES, _LISTS, _LIST_USES = (
    1,
    12,
    13,
    15,
    33,
    73,
    74,
)
_WORD_97 = 0xC0
_PAGE_BYTES = 512
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
ROW_SHAPE, _KEPT_ELSEWHERE, PARAGRAPH_STYLE = 0xD608, 0x6646, 0x4600
_SAMPLES = {1: "I", 2: "i", 3: "A", 4: "a", 18: "①", 22: "01", 35: "一", 37: "一", 39: "一"}
_BULLETED = 23


class Stretch(NamedTuple):
    """Characters that are formatted alike, and that do not cross the end of a paragraph."""

    text: str
    position: int  # Of the first, among all the characters of the file.
    letters: Formats
    paragraph: Formats


class _Ranges(NamedTuple):
    ends: list[int]
    formats: list[Formats]


class WordFile:
    def __init__(self, file: CompoundFile) -> None:
        self._main = file.stream("WordDocument")
        version, flags = unpack_from("<2xH6xH", self._main)
        if flags & 0x100:
            raise Unreadable(reasons.PASSWORD)
        if version < _WORD_97:
            raise Unreadable(reasons.WORD_95)
        self._tables = file.stream("1Table" if flags & 0x200 else "0Table")
        self.data = file.stream("Data") if "Data" in file else b""
        # Of the body, footnotes, page headers, macros, comments, endnotes and text boxes, in turn.
        self.lengths: tuple[int, ...] = unpack_from("<7i", self._main, 76)
        self._letters = self._ranges(_LETTER_PAGES)
        self._paragraphs = self._ranges(_PARAGRAPH_PAGES)

    def table(self, place: int) -> bytes:
        start, size = unpack_from("<II", self._main, 154 + 8 * place)
        return self._tables[start : start + size]

    def stretches(self) -> Iterator[Stretch]:
        pieces, at = self.table(_PIECES), 0
        while pieces[at] == 1:
            at += 3 + unpack_from("<H", pieces, at + 1)[0]
        for first, last, (_, offset, _) in ranged(pieces[at + 5 :], "<HIH"):
            width = 1 if offset & 1 << 30 else 2
            start = (offset & ~(1 << 30)) // (3 - width)
            end = min(start + (last - first) * width, len(self._main))
            at = start
            while at < end:
                (letters_end, letters), (paragraph_end, paragraph) = (
                    _around(ranges, at, end) for ranges in (self._letters, self._paragraphs)
                )
                stop = min(end, letters_end, paragraph_end)
                text = self._main[at:stop].decode(
                    "cp1252" if width == 1 else "utf-16-le", "replace"
                )
                yield Stretch(text, first + (at - start) // width, letters, paragraph)
                at = stop

    def fonts(self) -> list[str]:
        table, at, names = self.table(_FONTS), 4, []
        while at < len(table):
            name = table[at + 40 : at + 1 + table[at]].decode("utf-16-le", "ignore")
            names.append(name.partition("\0")[0])
            at += 1 + table[at]
        return names

    def styles(self) -> list[Formats]:
        """The formats of each style, with those that it inherits from the style it is based on."""
        table = self.table(_STYLES)
        header, count, fixed = unpack_from("<3H", table)
        own: list[tuple[int, Formats]] = []
        for body in _counted(table, 2 + header, count):
            if not body:
                own.append((0xFFF, {}))
                continue
            kind, groups = unpack_from("<2H", body, 2)
            name_end = fixed + 4 + 2 * unpack_from("<H", body, fixed)[0]
            found: Formats = {}
            for index, group in enumerate(_counted(body, name_end, groups & 15)):
                names_its_style = kind & 15 == 1 and index == 0
                found |= self._formats(group[2 * names_its_style :]) if kind & 15 < 3 else {}
            own.append((kind >> 4, found))
        styles = []
        for base, found in own:
            for _ in range(20):
                if base < len(own):
                    base, found = own[base][0], own[base][1] | found
            styles.append(found)
        return styles

    def lists(self) -> list[tuple[int, list[ListLevel]]]:
        """For each list that paragraphs refer to, the id and the levels of its kind."""
        table, uses = self.table(_LISTS), self.table(_LIST_USES)
        if not table or not uses:
            return []
        count = unpack_from("<H", table)[0]
        at = unpack_from("<I", self._main, 154 + 8 * _LISTS)[0] + 2 + 28 * count
        kinds: dict[int, list[ListLevel]] = {}
        for index in range(count):
            name, flags = unpack_from("<i22xB", table, 2 + 28 * index)
            levels = kinds[name] = []
            for _ in range(1 if flags & 1 else 9):
                start, style, letters, paragraph = unpack_from("<iB19xBB", self._tables, at)
                at += 28 + letters + paragraph
                end = at + 2 + 2 * unpack_from("<H", self._tables, at)[0]
                label = self._tables[at + 2 : end].decode("utf-16-le", "ignore")
                label = label.translate({depth: f"%{depth + 1}" for depth in range(9)})
                numbered = ListLevel(label, _SAMPLES.get(style, "1"), start)
                levels.append(BULLET if style == _BULLETED else numbered)
                at = end
        names = [unpack_from("<i", uses, 4 + 16 * n)[0] for n in range(unpack_from("<i", uses)[0])]
        return [(name, kinds.get(name, [])) for name in names]

    def _ranges(self, place: int) -> _Ranges:
        ranges = _Ranges([], [])
        for _, _, (number,) in ranged(self.table(place), "<I"):
            page = self._main[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
            count = page[-1]
            ranges.ends.extend(unpack_from(f"<{count}I", page, 4))
            for index in range(count):
                at = 2 * page[4 * (count + 1) + index * (1 if place == _LETTER_PAGES else 13)]
                if not at:
                    ranges.formats.append({})
                elif place == _LETTER_PAGES:
                    ranges.formats.append(self._formats(page[at + 1 : at + 1 + page[at]]))
                else:
                    start = at + 1 if page[at] else at + 2
                    body = page[
                        start : start + (2 * page[at] - 1 if page[at] else 2 * page[at + 1])
                    ]
                    ranges.formats.append({PARAGRAPH_STYLE: body[:2]} | self._formats(body[2:]))
        return ranges

    def _formats(self, data: bytes, *, followed: bool = False) -> Formats:
        found: Formats = {}
        at = 0
        while at + 2 < len(data):
            code = unpack_from("<H", data, at)[0]
            at, size = at + 2, _OPERAND_BYTES[code >> 13]
            if code == ROW_SHAPE:
                at, size = at + 2, number(data[at : at + 2]) - 1
            elif size is None:
                at, size = at + 1, data[at]
            found[code] = data[at : at + size]
            at += max(0, size)
        if _KEPT_ELSEWHERE in found and not followed:
            kept = next(_counted(self.data, number(found[_KEPT_ELSEWHERE]), 1))
            found |= self._formats(kept, followed=True)
        return found


def number(operand: bytes | None, *, signed: bool = False) -> int:
    return int.from_bytes(operand or b"", "little", signed=signed)


def ranged(table: bytes, layout: str) -> Iterator[tuple[int, int, tuple[Any, ...]]]:
    """Yield the start, end and record of each range in a table that [MS-DOC] calls a PLC."""
    size = calcsize(layout)
    count = (len(table) - 4) // (4 + size)
    edges = unpack_from(f"<{count + 1}I", table) if table else ()
    for index, (first, last) in enumerate(pairwise(edges)):
        yield first, last, unpack_from(layout, table, 4 * (count + 1) + size * index)


def _counted(data: bytes, at: int, count: int) -> Iterator[bytes]:
    """Records that each begin with their size, and are padded to an even one."""
    for _ in range(count):
        size = number(data[at : at + 2])
        yield data[at + 2 : at + 2 + size]
        at += 2 + size + size % 2


def _around(ranges: _Ranges, at: int, otherwise: int) -> tuple[int, Formats]:
    index = bisect(ranges.ends, at)
    beyond = index == len(ranges.ends) or ranges.ends[index] <= at
    return (otherwise, {}) if beyond else (ranges.ends[index], ranges.formats[index])
