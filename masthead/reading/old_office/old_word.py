"""Word 97 to 2003, read here because converters mix deleted and raised text with the rest."""

import re
from bisect import bisect
from collections import defaultdict
from itertools import accumulate
from struct import unpack_from

from masthead import reasons
from masthead.reading.layout.fields import drawn_by_field
from masthead.reading.layout.flow import chapters, margins
from masthead.reading.layout.numbering import ListCounter
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.typography import Level, Run, checkbox, typeset
from masthead.reading.old_office.compound import CompoundFile
from masthead.reading.old_office.marked_tables import CellShape, PartStream
from masthead.reading.old_office.old_word_file import (
    PARAGRAPH_STYLE,
    ROW_SHAPE,
    Formats,
    Stretch,
    WordFile,
    number,
)
from masthead.reading.passages import Block, Content

# The codes of properties.
_VOIDING = (0x0800, 0x0837, 0x2A53, 0x083C)  # Deleted, struck once, struck twice, hidden.
_LEVEL, _FONT, _SYMBOL, _LETTER_STYLE, _DATA_AT = 0x2A48, 0x4A4F, 0x6A09, 0x4A30, 0x6A03
_IN_TABLE, _DEPTH, _ROW_END = 0x2416, 0x6649, 0x2417
_INNER_CELL_END, _INNER_ROW_END = 0x244B, 0x244C
_LIST, _LIST_DEPTH, _OUTLINE_LEVEL = 0x460B, 0x260A, 0x2640

_LEVELS: dict[int, Level] = {1: "raised", 2: "lowered"}
_CONTROL = re.compile("([\x00-\x1f])")
_CHOICE = re.compile("FORMCHECKBOX|FORMDROPDOWN")
_SIGNS = {"\t": " ", "\x0b": "\n", "\x1e": "-"}
_BODY, _FOOTNOTES, _MARGINS, _ENDNOTES, _TEXT_BOXES = 0, 1, 2, 5, 6


def read(data: bytes) -> Content:
    file = CompoundFile(data)
    stories = _Reader(WordFile(file)).stories()
    blocks = chapters(stories[_BODY].parts())
    for story, name in {
        _FOOTNOTES: "footnotes",
        _ENDNOTES: "endnotes",
        _TEXT_BOXES: "text boxes",
    }.items():
        blocks += [Block(block.text, name) for block in chapters(stories[story].parts())]
    pictured = file.holds("ObjectPool")
    notes = [reasons.EMBEDDED_OBJECTS] if pictured else []
    return file.content(blocks + margins(stories[_MARGINS].parts()), notes)


class _Reader:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        self._fonts = dict(enumerate(file.fonts()))
        self._styles = dict(enumerate(file.styles()))
        self._lists = dict(enumerate(file.lists(), 1))
        self._counters: dict[int, ListCounter] = defaultdict(ListCounter)
        self._marks: dict[int, int] = defaultdict(int)
        self._fields: list[bool] = []  # For each open field, whether its code has ended.
        self._code = ""
        self._runs: list[Run] = []

    def stories(self) -> dict[int, PartStream]:
        stories: dict[int, PartStream] = defaultdict(PartStream)
        ends = list(accumulate(self._file.lengths))
        for stretch in self._file.stretches():
            story = bisect(ends, stretch.position)
            inherited = self._styles.get(number(stretch.paragraph.get(PARAGRAPH_STYLE)), {})
            inherited = inherited | self._styles.get(
                number(stretch.letters.get(_LETTER_STYLE, b"\xff\xff")), {}
            )
            look = self._look(inherited, stretch.letters)
            for text in filter(None, _CONTROL.split(stretch.text)):
                if text in "\r\x07\x0c":
                    self._end_paragraph(stories[story], text, inherited | stretch.paragraph, look)
                elif text in "\x13\x14\x15":
                    self._runs.append(look._replace(text=drawn_by_field(self._code)))
                    self._fields = [*self._fields, False] if text == "\x13" else self._fields[:-1]
                    self._fields += [True] * (text == "\x14")
                    self._code = ""
                elif text == "\x01" and _CHOICE.search(self._code):
                    self._runs.append(Run(self._entered(number(stretch.letters.get(_DATA_AT)))))
                elif all(self._fields):
                    self._runs.append(self._run(text, stretch, look, story))
                else:
                    self._code += text
        return stories

    def _look(self, inherited: Formats, own: Formats) -> Run:
        def is_set(code: int) -> bool:
            """128 means "as the style has it", and 129 the opposite."""
            by_style, value = bool(number(inherited.get(code)) & 1), number(own.get(code, b"\x80"))
            return by_style != bool(value & 1) if value & 128 else bool(value)

        found = inherited | own
        font = self._fonts.get(number(found[_FONT]), "") if _FONT in found else ""
        return Run("", _LEVELS.get(number(found.get(_LEVEL)), ""), font, any(map(is_set, _VOIDING)))

    def _run(self, text: str, stretch: Stretch, look: Run, story: int) -> Run:
        if text == "\x02":  # A note's number, where it is cited and again at the note.
            self._marks[story] += 1
            return look._replace(text=str(self._marks[story]), level="raised")
        if symbol := stretch.letters.get(_SYMBOL):
            font, code = unpack_from("<2H", symbol)
            return look._replace(text=chr(code) * len(text), font=self._fonts.get(font, ""))
        return look._replace(text=_SIGNS.get(text, "") if text < " " else text)

    def _entered(self, at: int) -> str:
        """What was chosen in a check box or a drop-down list. The file keeps it at this offset."""
        data = self._file.data
        data = data[at : at + number(data[at : at + 4])]
        at = number(data[4:6])
        bits = number(data[at + 4 : at + 6])
        kind, state = bits & 3, bits >> 2 & 31
        if kind not in (1, 2):
            return ""
        at += 14 + 2 * number(data[at + 10 : at + 12])  # Past its name.
        state = number(data[at : at + 2]) if state == 25 else state
        if kind == 1:
            return checkbox(bool(state))
        at = data.find(b"\xff\xff", at + 2)  # The list of choices, which begins with their count.
        if at < 0 or state >= number(data[at + 2 : at + 4]):
            return ""
        at += 6
        for _ in range(state):
            at += 2 + 2 * number(data[at : at + 2])
        return data[at + 2 : at + 2 + 2 * number(data[at : at + 2])].decode("utf-16-le", "ignore")

    def _end_paragraph(self, stream: PartStream, mark: str, found: Formats, look: Run) -> None:
        text, self._runs = typeset(self._runs).strip(), []
        depth = number(found.get(_DEPTH) or found.get(_IN_TABLE)) or int(mark == "\x07")
        if number(found.get(_ROW_END)) or number(found.get(_INNER_ROW_END)):
            stream.end_row(depth, _shapes(found.get(ROW_SHAPE, b"\0")))
            return
        if (text or not look.void) and (listed := self._lists.get(number(found.get(_LIST)))):
            label = self._counters[listed[0]].next(listed[1], number(found.get(_LIST_DEPTH)))
            text = text and label + text
        is_heading = 0 < number(found.get(PARAGRAPH_STYLE)) < 10  # Those are Heading 1 to 9.
        outlined = number(found.get(_OUTLINE_LEVEL, b"\x09")) < 9
        stream.add(StyledText(text, is_heading or outlined), depth)
        if mark == "\x07" or number(found.get(_INNER_CELL_END)):
            stream.end_cell(depth)


def _shapes(row: bytes) -> list[CellShape]:
    count = row[0]
    cells = row[3 + 2 * count :]
    flags = [number(cells[20 * index : 20 * index + 2]) for index in range(count)]
    return [
        CellShape(
            number(row[3 + 2 * n : 5 + 2 * n], signed=True), bits & 3 == 2, bits >> 5 & 3 == 1
        )
        for n, bits in enumerate(flags)
    ]
