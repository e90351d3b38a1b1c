"""The text of a box in PowerPoint 97 to 2003, with its raised letters and its list numbers."""

from collections.abc import Iterator
from struct import unpack_from
from typing import NamedTuple

from masthead.reading.layout.numbering import ListCounter, ListLevel
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.typography import Run, level_of, typeset
from masthead.reading.old_office.slide_records import Record, wide_text

# The kinds of records.
_WIDE_TEXT, _NARROW_TEXT, _TEXT_STYLE, _SLIDE_NUMBER, NUMBERING = 4000, 4008, 4001, 4056, 4012
_TITLES = (0, 6)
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
# The same for the properties that PowerPoint 2000 added, which are kept in a record of their own.
_HAS_BULLET, _IS_NUMBERED, _SCHEME = 0xF, 0x2000000, 0x1000000
_ADDED_SIZES = (
    {0x800000: 2, _IS_NUMBERED: 2, _SCHEME: 4},
    {0x100000: 4},
    {0x1: 2, 0x2: 2, 0x4: 2, 0x40: 2, 0x20: 4},
)
# How the first item is numbered, by the number of the scheme.
_SCHEMES = "a. A. 1) 1. (i) i) i. I. (a) a) (A) A) (1) 1 (I) I) 一 一. ① ① ① 一 一."
_USUAL_SCHEME = 0x10003  # Starts at 1, and is written "1.".
_DEEPEST_LEVEL = 8


class _Paragraphs(NamedTuple):
    """Paragraphs in a row that are formatted alike."""

    end: int  # Where they end in the text, in units of UTF-16.
    depth: int
    has_bullets: bool


def kind_of(box: list[Record]) -> int:
    """Whether it is a title, a body or a speaker's note, as [MS-PPT] numbers those."""
    return box[0].numbers("<I")[0]


def text_of(box: list[Record], fonts: dict[int, str]) -> StyledText:
    found = {record.kind: record.body for record in box}
    narrow = bytes(found.get(_NARROW_TEXT, b"")).decode("latin-1")
    text = wide_text(found.get(_WIDE_TEXT, b"")) or narrow
    if _SLIDE_NUMBER in found and text == "*":
        return StyledText("")
    style = found.get(_TEXT_STYLE, memoryview(b""))
    paragraphs, at = _paragraphs(style, _length(text))
    schemes = list(_schemes(found.get(NUMBERING, memoryview(b""))))
    runs = _numbered(_runs(text, style[at:], fonts), paragraphs, schemes)
    lines = typeset(runs).replace("\r", "\n").replace("\x0b", "\n")
    return StyledText(lines.strip(), kind_of(box) in _TITLES)


def _paragraphs(style: memoryview, length: int) -> tuple[list[_Paragraphs], int]:
    """The formats of the paragraphs, and the offset at which those of the letters follow."""
    found: list[_Paragraphs] = []
    at = end = 0
    while end <= length and at + 10 <= len(style):
        size, depth = unpack_from("<IH", style, at)
        values, at = _properties(style, at + 6, _PARAGRAPH_SIZES)
        end += size
        found.append(_Paragraphs(end, min(depth, _DEEPEST_LEVEL), values.get(_HAS_BULLET) != 0))
    return found, at


def _runs(text: str, style: memoryview, fonts: dict[int, str]) -> Iterator[tuple[Run, int]]:
    """Each run, with four bits that say which entry of the numbering record applies to it."""
    wide, at = text.encode("utf-16-le", "surrogatepass"), 0
    while wide and at + 8 <= len(style):
        length = unpack_from("<I", style, at)[0]
        values, at = _properties(style, at + 4, _LETTER_SIZES)
        piece, wide = wide_text(wide[: 2 * length]), wide[2 * length :]
        private = any("\uf000" <= sign <= "\uf0ff" for sign in piece) and _SYMBOL_FACE in values
        font = fonts.get(values.get(_SYMBOL_FACE if private else _TYPEFACE, -1), "")
        yield (
            Run(piece, level_of(values.get(_POSITION, 0)), font),
            values.get(_STYLE_BITS, 0) >> 10 & 15,
        )
    yield Run(wide_text(wide)), 0


def _schemes(numbering: memoryview) -> Iterator[int]:
    """For each entry, its first number and its scheme in one value, or 0 if it is not numbered."""
    at = 0
    while at < len(numbering):
        values, at = _properties(numbering, at, _ADDED_SIZES[0])
        for sizes in _ADDED_SIZES[1:]:
            _, at = _properties(numbering, at, sizes)
        yield values.get(_SCHEME, _USUAL_SCHEME) if values.get(_IS_NUMBERED) else 0


def _numbered(
    runs: Iterator[tuple[Run, int]], paragraphs: list[_Paragraphs], schemes: list[int]
) -> Iterator[Run]:
    """The runs, with a number before each paragraph of a numbered list."""
    counter = ListCounter()
    at = entry = 0
    begins = True
    for run, bits in runs:
        # Four bits name only 16 entries, so in a longer record they go round and round.
        entry = bits if len(schemes) <= 16 else entry + (bits - entry) % 16
        for piece in filter(None, run.text.replace("\r", "\r\0").split("\0")):
            if begins and piece != "\r":
                own = next((p for p in paragraphs if at < p.end), _Paragraphs(0, 0, True))
                scheme = schemes[entry] if own.has_bullets and entry < len(schemes) else 0
                yield Run(_label(counter, scheme, own.depth))
            yield run._replace(text=piece)
            at, begins = at + _length(piece), piece.endswith("\r")


def _label(counter: ListCounter, scheme: int, depth: int) -> str:
    if not scheme:
        counter.leave(depth)
        return ""
    start, kind = divmod(scheme, 0x10000)
    first = "".join(_SCHEMES.split()[kind:][:1]) or "1."
    sample = first.strip("().")
    level = ListLevel(first.replace(sample, f"%{depth + 1}"), sample, start)
    return counter.next([level] * (depth + 1), depth)


def _properties(data: memoryview, at: int, sizes: dict[int, int]) -> tuple[dict[int, int], int]:
    """Read a mask and the properties that it announces. Gives the offset after them too."""
    present, at = int.from_bytes(data[at : at + 4], "little"), at + 4
    values = {}
    for bits, size in sizes.items():
        if present & bits:
            values[bits] = int.from_bytes(data[at : at + size], "little", signed=True)
            is_list = sizes is _PARAGRAPH_SIZES and bits == _TAB_STOPS
            at += size + (4 * max(0, values[bits]) if is_list else 0)
    if present & 1 and _HAS_BULLET in values:
        values[_HAS_BULLET] &= 1
    else:
        values.pop(_HAS_BULLET, None)  # The master slide decides.
    return values, at


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
