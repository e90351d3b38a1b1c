"""PowerPoint 97 to 2003, as [MS-PPT] specifies it. Converters lose its tables and raised text."""

from collections.abc import Iterator
from struct import iter_unpack, unpack_from
from typing import NamedTuple

from masthead.errors import Unreadable
from masthead.reading.documents import PASSWORD
from masthead.reading.layout.flow import FlowTable, Part, as_text
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.typography import Run, level_of, typeset
from masthead.reading.old_office.compound import CompoundFile
from masthead.reading.passages import Block, Content

# The kinds of records.
_SLIDE_ATOM, _SLIDE_ENTRY, _SLIDE_LIST, _FONT, _OBJECT = 1007, 1011, 4080, 4023, 3009
_TEXT_KIND, _WIDE_TEXT, _NARROW_TEXT, _TEXT_STYLE, _OUTLINE_TEXT, _SLIDE_NUMBER = (
    3999,
    4000,
    4008,
    4001,
    3998,
    4056,
)
_GROUP, _SHAPE, _TEXT_BOX, _CHILD_PLACE, _MORE_OPTIONS = 0xF003, 0xF004, 0xF00D, 0xF00F, 0xF122
_TABLE_OPTION = 0x39F
_ENCRYPTED = 0xF3D1C4DF
_TITLES, _NOTES = (0, 6), 2
# The bytes that each property takes, by the bits that say it is there, in the order of the file.
_PARAGRAPH_SIZES = {0xF: 2, 0x80: 2, 0x10: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2, 0x2000: 2}
_PARAGRAPH_SIZES |= {0x4000: 2, 0x100: 2, 0x400: 2, 0x8000: 2, 0x100000: 2, 0x10000: 2}
_PARAGRAPH_SIZES |= {0xE0000: 2, 0x200000: 2}
_TAB_STOPS, _STYLE_BITS, _TYPEFACE, _SYMBOL_FACE, _POSITION = (
    0x100000,
    0xFFFF,
    0x10000,
    0x800000,
    0x80000,
)
_LETTER_SIZES = {_STYLE_BITS: 2, _TYPEFACE: 2, 0x200000: 2, 0x400000: 2, _SYMBOL_FACE: 2}
_LETTER_SIZES |= {0x20000: 2, 0x40000: 4, _POSITION: 2}


class _Record(NamedTuple):
    kind: int
    instance: int
    holds_records: bool
    body: memoryview

    def children(self) -> Iterator["_Record"]:
        at = 0
        while self.holds_records and at + 8 <= len(self.body):
            yield (child := _record(self.body, at))
            at += 8 + len(child.body)

    def find(self, kind: int) -> Iterator["_Record"]:
        """The outermost records of that kind."""
        for child in self.children():
            yield from [child] if child.kind == kind else child.find(kind)

    def numbers(self, layout: str) -> tuple[int, ...]:
        return unpack_from(layout, self.body)


def read(data: bytes) -> Content:
    file = CompoundFile(data)
    token, last_edit = unpack_from("<12xII", file.stream("Current User"))
    if token == _ENCRYPTED:
        raise Unreadable(PASSWORD)
    stream = memoryview(file.stream("PowerPoint Document"))
    objects = {name: _record(stream, at) for name, at in _directory(stream, last_edit).items()}
    document = objects[_record(stream, last_edit).numbers("<16xI")[0]]
    fonts = {
        font.instance: _wide(font.body[:64]).partition("\0")[0] for font in document.find(_FONT)
    }
    lists = {found.instance: list(_pages(found)) for found in document.find(_SLIDE_LIST)}
    remarks = {name: objects[key] for key, name, _ in lists.get(_NOTES, ()) if key in objects}
    blocks, notes = [], []
    for number, (key, _, outline) in enumerate(lists.get(0, ()), 1):
        slide, place = objects[key], f"slide {number}"
        parts = sorted(
            _parts(slide, outline, fonts), key=lambda p: not getattr(p, "heading", False)
        )
        if spoken := remarks.get(next(slide.find(_SLIDE_ATOM)).numbers("<16xI")[0]):
            boxes = [list(box.children()) for box in spoken.find(_TEXT_BOX)]
            parts += [_text(box, fonts) for box in boxes if box and _kind(box) == _NOTES]
        if any(slide.find(_OBJECT)):
            notes.append(f"A chart or other object on {place} was not read. Save it as .pptx.")
        blocks.append(Block(as_text(parts, place), place))
    return file.content(blocks, notes)


def _record(data: memoryview, at: int) -> _Record:
    bits, kind, size = unpack_from("<HHI", data, at)
    return _Record(kind, bits >> 4, bits & 15 == 15, data[at + 8 : at + 8 + size])


def _directory(stream: memoryview, edit: int) -> dict[int, int]:
    """Where each object is now. A quick save leaves the earlier versions in the file."""
    places: dict[int, int] = {}
    while edit:
        earlier, listed = _record(stream, edit).numbers("<8xII")
        words = (word for (word,) in iter_unpack("<I", _record(stream, listed).body))
        for word in words:
            for offset in range(word >> 20):
                places.setdefault((word & 0xFFFFF) + offset, next(words))
        edit = earlier if earlier < edit else 0
    return places


def _pages(listing: _Record) -> list[tuple[int, int, list[list[_Record]]]]:
    """Each page's object and id, and the texts of its outline."""
    pages: list[tuple[int, int, list[list[_Record]]]] = []
    for record in listing.children():
        if record.kind == _SLIDE_ENTRY:
            key, name = record.numbers("<I8xI")
            pages.append((key, name, []))
        elif pages and record.kind == _TEXT_KIND:
            pages[-1][2].append([record])
        elif pages and pages[-1][2]:
            pages[-1][2][-1].append(record)
    return pages


def _parts(parent: _Record, outline: list[list[_Record]], fonts: dict[int, str]) -> Iterator[Part]:
    for child in parent.children():
        if child.kind == _TEXT_BOX and (box := list(child.children())):
            if box[0].kind == _OUTLINE_TEXT:
                box = outline[box[0].numbers("<I")[0]]
            yield _text(box, fonts)
        elif child.kind == _GROUP and _is_table(child):
            yield _table(child, fonts)
        else:
            yield from _parts(child, outline, fonts)


def _is_table(group: _Record) -> bool:
    return any(
        name & 0x3FFF == _TABLE_OPTION and value & 1
        for options in next(group.children(), group).find(_MORE_OPTIONS)
        for name, value in iter_unpack("<HI", options.body[: 6 * options.instance])
    )


def _table(group: _Record, fonts: dict[int, str]) -> FlowTable:
    """A table is a group of boxes, which only their places make into rows and columns."""
    boxes = [
        (box, list(_parts(shape, [], fonts)))
        for shape in group.find(_SHAPE)
        for place in shape.find(_CHILD_PLACE)
        if (box := place.numbers("<4i"))[2] - box[0] > 1 and box[3] - box[1] > 1
    ]
    xs, ys = (sorted({box[side] for box, _ in boxes}) for side in (0, 1))
    return FlowTable(
        [
            [
                next((p for b, p in boxes if b[0] <= x < b[2] - 1 and b[1] <= y < b[3] - 1), [])
                for x in xs
            ]
            for y in ys
        ]
    )


def _kind(box: list[_Record]) -> int:
    return box[0].numbers("<I")[0]


def _text(box: list[_Record], fonts: dict[int, str]) -> StyledText:
    found = {record.kind: record.body for record in box}
    text = _wide(found.get(_WIDE_TEXT, b"")) or bytes(found.get(_NARROW_TEXT, b"")).decode(
        "latin-1"
    )
    if _SLIDE_NUMBER in found and text == "*":
        return StyledText("")
    runs = _runs(text, found[_TEXT_STYLE], fonts) if _TEXT_STYLE in found else [Run(text)]
    lines = typeset(runs).replace("\r", "\n").replace("\x0b", "\n")
    return StyledText(lines.strip(), _kind(box) in _TITLES)


def _runs(text: str, style: memoryview, fonts: dict[int, str]) -> Iterator[Run]:
    wide = text.encode("utf-16-le", "surrogatepass")  # Lengths count halves of characters.
    at = done = 0
    while done <= len(wide) // 2 and at + 10 <= len(style):  # The paragraphs' styles come first.
        length, present = unpack_from("<I2xI", style, at)
        at, done = at + 10, done + length
        for bits, size in _PARAGRAPH_SIZES.items():
            if present & bits:
                at += size + (4 * unpack_from("<H", style, at)[0] if bits == _TAB_STOPS else 0)
    while wide and at + 8 <= len(style):
        length, present = unpack_from("<II", style, at)
        at += 8
        values = {}
        for bits, size in _LETTER_SIZES.items():
            if present & bits:
                values[bits] = int.from_bytes(style[at : at + size], "little", signed=True)
                at += size
        piece, wide = _wide(wide[: 2 * length]), wide[2 * length :]
        private = any("\uf000" <= sign <= "\uf0ff" for sign in piece) and _SYMBOL_FACE in values
        font = fonts.get(values.get(_SYMBOL_FACE if private else _TYPEFACE, -1), "")
        yield Run(piece, level_of(values.get(_POSITION, 0)), font)
    yield Run(_wide(wide))


def _wide(data: bytes | memoryview) -> str:
    return bytes(data).decode("utf-16-le", "replace")
