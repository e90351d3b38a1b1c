"""PowerPoint 97 to 2003, read by [MS-PPT], because converters lose tables and raised text."""

from collections.abc import Iterator
from itertools import pairwise
from struct import iter_unpack, unpack_from

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.layout.flow import FlowTable, Part, as_text
from masthead.reading.old_office.compound import CompoundFile
from masthead.reading.old_office.slide_records import Record, record_at, wide_text
from masthead.reading.old_office.slide_text import NUMBERING, kind_of, text_of
from masthead.reading.passages import Block, Content

# The kinds of records.
_SLIDE_ATOM, _SLIDE_ENTRY, _SLIDE_LIST, _FONT, _OBJECT = 1007, 1011, 4080, 4023, 3009
_TEXT_KIND, _OUTLINE_TEXT, _ADDED_DATA, _ADDED_OUTLINE, _ADDED_ENTRY = 3999, 3998, 5003, 4014, 4015
_GROUP, _SHAPE, _TEXT_BOX, _CHILD_PLACE, _MORE_OPTIONS = 0xF003, 0xF004, 0xF00D, 0xF00F, 0xF122
_TABLE_OPTION = 0x39F
_ENCRYPTED = 0xF3D1C4DF
_NOTES = 2


def read(data: bytes) -> Content:
    file = CompoundFile(data)
    token, last_edit = unpack_from("<12xII", file.stream("Current User"))
    if token == _ENCRYPTED:
        raise Unreadable(reasons.PASSWORD)
    stream = memoryview(file.stream("PowerPoint Document"))
    objects = {name: record_at(stream, at) for name, at in _directory(stream, last_edit).items()}
    document = objects[record_at(stream, last_edit).numbers("<16xI")[0]]
    fonts = {
        font.instance: wide_text(font.body[:64]).partition("\0")[0] for font in document.find(_FONT)
    }
    lists = {found.instance: list(_pages(found)) for found in document.find(_SLIDE_LIST)}
    remarks = {name: objects[key] for key, name, _ in lists.get(_NOTES, ()) if key in objects}
    _add_numbering(document, {name: outline for _, name, outline in lists.get(0, ())})
    blocks, notes = [], []
    for number, (key, _, outline) in enumerate(lists.get(0, ()), 1):
        slide, place = objects[key], f"slide {number}"
        parts = sorted(
            _parts(slide, outline, fonts), key=lambda p: not getattr(p, "heading", False)
        )
        if spoken := remarks.get(next(slide.find(_SLIDE_ATOM)).numbers("<16xI")[0]):
            boxes = [list(box.children()) for box in spoken.find(_TEXT_BOX)]
            parts += [text_of(box, fonts) for box in boxes if box and kind_of(box) == _NOTES]
        if any(slide.find(_OBJECT)):
            notes.append(reasons.OLD_SLIDE_OBJECT.format(place=place))
        blocks.append(Block(as_text(parts, place), place))
    return file.content(blocks, notes)


def _directory(stream: memoryview, edit: int) -> dict[int, int]:
    """Where each object is now. A quick save leaves the earlier versions in the file."""
    places: dict[int, int] = {}
    while edit:
        earlier, listed = record_at(stream, edit).numbers("<8xII")
        words = (word for (word,) in iter_unpack("<I", record_at(stream, listed).body))
        for word in words:
            for offset in range(word >> 20):
                places.setdefault((word & 0xFFFFF) + offset, next(words))
        edit = earlier if earlier < edit else 0
    return places


def _pages(listing: Record) -> list[tuple[int, int, list[list[Record]]]]:
    """Each page's object and id, and the texts of its outline."""
    pages: list[tuple[int, int, list[list[Record]]]] = []
    for record in listing.children():
        if record.kind == _SLIDE_ENTRY:
            key, name = record.numbers("<I8xI")
            pages.append((key, name, []))
        elif pages and record.kind == _TEXT_KIND:
            pages[-1][2].append([record])
        elif pages and pages[-1][2]:
            pages[-1][2][-1].append(record)
    return pages


def _additions(parent: Record) -> Iterator[Record]:
    """The records that versions after 97 added. They are wrapped up, for 97 to pass over."""
    for data in parent.find(_ADDED_DATA):
        yield from data._replace(holds_records=True).children()


def _add_numbering(document: Record, outlines: dict[int, list[list[Record]]]) -> None:
    """Add to each text of the slides' outlines the record that numbers its lists."""
    for listing in (each for each in _additions(document) if each.kind == _ADDED_OUTLINE):
        for entry, numbering in pairwise(listing.children()):
            if entry.kind == _ADDED_ENTRY:
                for box in outlines.get(entry.numbers("<I")[0], [])[entry.instance :][:1]:
                    box.append(numbering)


def _parts(parent: Record, outline: list[list[Record]], fonts: dict[int, str]) -> Iterator[Part]:
    for child in parent.children():
        if child.kind == _TEXT_BOX and (box := list(child.children())):
            if box[0].kind == _OUTLINE_TEXT:
                box = outline[box[0].numbers("<I")[0]]
            numbering = [record for record in _additions(parent) if record.kind == NUMBERING]
            yield text_of(box + numbering, fonts)
        elif child.kind == _GROUP and _is_table(child):
            yield _table(child, fonts)
        else:
            yield from _parts(child, outline, fonts)


def _is_table(group: Record) -> bool:
    return any(
        name & 0x3FFF == _TABLE_OPTION and value & 1
        for options in next(group.children(), group).find(_MORE_OPTIONS)
        for name, value in iter_unpack("<HI", options.body[: 6 * options.instance])
    )


def _table(group: Record, fonts: dict[int, str]) -> FlowTable:
    """A table is stored as a group of boxes. Its rows and columns come from their positions."""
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
