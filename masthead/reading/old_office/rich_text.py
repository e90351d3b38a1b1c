"""RTF. The converters that exist drop raised text and keep deleted text, so it is read here."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from masthead.reading.layout.fields import drawn_by_field
from masthead.reading.layout.flow import Part, as_text, chapters, margins
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.typography import Level, Run, checkbox, shifted, typeset
from masthead.reading.old_office.compound import decode_page
from masthead.reading.old_office.marked_tables import CellShape, PartStream
from masthead.reading.passages import Content
from masthead.reading.properties import from_properties

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\(?P<sign>[^'\\{}])"
    rb"|(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|(?P<brace>[{}])"
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]")
_SIGNS = {"tab": " ", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘"}
_SIGNS |= {"rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " "}
_SIGNS |= {"~": " ", "_": "-"}
_LEVELS: dict[str, Level] = {"super": "raised", "up": "raised", "sub": "lowered", "dn": "lowered"}
_VOIDING = {"strike", "striked", "v", "deleted", "mvfrom"}
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 2: 2}
_MARGINS = re.compile("(header|footer)[lrf]?")
# Groups whose text is set aside under their own name, and groups that show nothing.
_ASIDE = {"fonttbl", "stylesheet", "title", "author", "ffl", "fldinst"}
_UNSEEN = {"colortbl", "info", "pict", "nonesttables", "shprslt", "listtable", "xe", "tc", "sp"}
# These groups are marked with `\*` as safe to skip, but they hold text or structure.
_NEEDED = {"footnote", "nesttableprops", "shpinst", "fldinst", "formfield", "ffl", "do"}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5}) .*?\\f "([^"]+)"')


@dataclass
class _Story:
    """A text of its own: the body, a footnote, a text box or the head of a page."""

    stream: PartStream = field(default_factory=PartStream)
    runs: list[Run] = field(default_factory=list)
    notes: list[Part] = field(default_factory=list)


@dataclass
class _Group:
    story: _Story
    aside: str = ""
    unseen: bool = False
    font: int = 0
    level: Level = ""
    voided: frozenset[str] = frozenset()
    fallback: int = 1  # How many characters follow each `\u`, for older programs.
    depth: int = 0
    style: int = 0
    outlined: bool = False


def read(data: bytes) -> Content:
    reader = _Reader()
    reader.read(data)
    blocks = chapters(reader.finish(reader.body)) + margins(reader.finish(reader.margins))
    saved = re.search(rb"\\revtim\\yr(\d+)\\mo(\d+)\\dy(\d+)", data)
    day = b"-".join(saved.groups()).decode() if saved else None
    return from_properties(blocks, reader.asides["title", 0], reader.asides["author", 0], day)


class _Reader:
    def __init__(self) -> None:
        self.body, self.margins = _Story(), _Story()
        self.asides: dict[tuple[str, int], str] = defaultdict(str)
        self._group = _Group(self.body)
        self._outer: list[_Group] = []
        self._numbers: dict[str, int] = {"ansicpg": 1252}  # The last value of each word.
        self._pages: dict[int, int] = {}  # By font.
        self._shapes: dict[int, list[CellShape]] = defaultdict(list)  # By the depth of their row.
        self._merges: set[str] = set()
        self._choices: list[str] = []
        self._to_skip = self._marks = 0

    def read(self, data: bytes) -> None:
        at, opens_group, optional = 0, False, False
        while token := _TOKEN.search(data, at):
            at = token.end()
            word = (token["word"] or token["sign"] or b"").decode("latin-1")
            number = int(token["number"] or 1)
            if word == "bin":
                at += max(0, number)
            elif token["brace"]:
                self._open() if token["brace"] == b"{" else self._close()
            elif token["text"]:
                self._bytes(token["text"])
            elif word in _UNSEEN or (optional and word not in _NEEDED):
                self._group.unseen = True
            elif word in ("title", "author") or not self._group.unseen:
                self._numbers[word] = number
                self._word(word, number)
            # Only at the start of a group does `\*` allow a reader to skip the whole of it.
            optional = word == "*" and opens_group
            is_blank = bool(token["text"]) and not token["text"].strip()
            opens_group = token["brace"] == b"{" or (opens_group and is_blank)

    def finish(self, story: _Story) -> list[Part]:
        story.stream.add(StyledText(typeset(story.runs).strip()), 0, story.notes)
        story.runs, story.notes = [], []
        return story.stream.parts()

    def _open(self) -> None:
        self._outer.append(self._group)
        self._group, self._to_skip = replace(self._group), 0

    def _close(self) -> None:
        if not self._outer:
            return
        inner, self._group = self._group, self._outer.pop()
        self._to_skip = 0
        if inner.story is not self._group.story and inner.story is not self.margins:
            self._group.story.notes.append(StyledText(as_text(self.finish(inner.story))))
        elif inner.story is not self._group.story:
            self.finish(inner.story)
        elif inner.aside != self._group.aside and inner.aside in ("ffl", "fldinst"):
            text = self.asides.pop((inner.aside, 0), "")
            self._choices.append(text) if inner.aside == "ffl" else self._field(text)

    def _field(self, code: str) -> None:
        """Write what a field shows, for the few kinds that store no result."""
        state = self._numbers.pop("ffres", 25)
        state = self._numbers.pop("ffdefres", 0) if state == 25 else state
        if "FORMCHECKBOX" in code and self._numbers.pop("formfield", 0):
            self._write(checkbox(bool(state)))
        elif "FORMDROPDOWN" in code:
            self._write("".join(self._choices[state : state + 1]))
        elif symbol := _SYMBOL_FIELD.match(code):
            self._group.story.runs.append(Run(chr(int(symbol[1])), font=symbol[2]))
        else:
            self._write(drawn_by_field(code))
        self._choices = []

    def _word(self, word: str, number: int) -> None:
        group = self._group
        if word in _SIGNS:
            self._write(_SIGNS[word])
        elif word == "u":
            self._write(chr(number % 0x10000))
            self._to_skip = group.fallback
        elif word in _ASIDE:
            group.aside, group.unseen = word, False
        elif word in ("footnote", "shptxt", "dptxbxtext") or _MARGINS.fullmatch(word):
            story = self.margins if _MARGINS.fullmatch(word) else _Story()
            self._group = _Group(story, font=group.font, fallback=group.fallback)
        elif word == "chftn":
            self._marks += group.story is self.body
            self._write(
                shifted(str(self._marks), "raised", "") + " " * (group.story is not self.body)
            )
        elif word == "fcharset" and number in _CODE_PAGES:
            self._pages[group.font] = _CODE_PAGES[number]
        elif not self._format(word, number):
            self._structure(word, number)

    def _format(self, word: str, number: int) -> bool:
        group = self._group
        if word in _LEVELS or word == "nosupersub":
            slight = word in ("up", "dn") and number < 5
            group.level = _LEVELS.get(word, "") if number and not slight else ""
        elif word in _VOIDING:
            group.voided = group.voided | {word} if number else group.voided - {word}
        elif word == "plain":
            group.level, group.voided, group.font = "", frozenset(), self._numbers.get("deff", 0)
        elif word in ("f", "deff"):
            group.font = number
        elif word == "uc":
            group.fallback = number
        else:
            return False
        return True

    def _structure(self, word: str, number: int) -> None:
        group, stream = self._group, self._group.story.stream
        match word:
            case "pard":
                group.depth, group.style, group.outlined = 0, 0, False
            case "s":
                group.style = number
            case "outlinelevel":
                group.outlined = number < 9
            case "intbl" | "itap":
                group.depth = max(group.depth, 1) if word == "intbl" else max(0, number)
            case "par" | "\n" | "\r" | "sect" | "page" if not group.aside:
                self._paragraph(group.depth)
            case "cell" | "nestcell":
                depth = 1 if word == "cell" else max(2, group.depth)
                self._paragraph(depth)
                stream.end_cell(depth)
            case "nesttableprops":
                group.aside = word
            case "trowd":
                self._shapes[2 if group.aside else 1] = []
            case "clmrg" | "clvmrg":
                self._merges.add(word)
            case "cellx":
                shape = CellShape(number, "clmrg" in self._merges, "clvmrg" in self._merges)
                self._shapes[2 if group.aside else 1].append(shape)
                self._merges = set()
            case "row":
                stream.end_row(1, self._shapes[1])
            case "nestrow":
                stream.end_row(max(2, group.depth), self._shapes[2])

    def _paragraph(self, depth: int) -> None:
        group, story = self._group, self._group.story
        named = self.asides["stylesheet", group.style].strip().lower().startswith("heading")
        # A character beyond the first 65,536 comes as two halves.
        text = typeset(story.runs).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        story.stream.add(StyledText(text.strip(), named or group.outlined), depth, story.notes)
        story.runs, story.notes = [], []

    def _bytes(self, escaped: bytes) -> None:
        if self._group.unseen:
            return
        data = _ESCAPE.sub(lambda m: bytes([int(m[1], 16)]) if m[1] else m[2] or b"", escaped)
        data, self._to_skip = data[self._to_skip :], max(0, self._to_skip - len(data))
        page = self._pages.get(self._group.font, self._numbers["ansicpg"])
        self._write(data.decode("latin-1") if page == 2 else decode_page(data, page))

    def _write(self, text: str) -> None:
        group = self._group
        if group.aside:
            key = {"fonttbl": group.font, "stylesheet": group.style}.get(group.aside, 0)
            self.asides[group.aside, key] += text
        elif text:
            font = self.asides["fonttbl", group.font].partition(";")[0].strip()
            group.story.runs.append(Run(text, group.level, font, bool(group.voided)))
