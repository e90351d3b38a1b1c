"""What Word's styles and lists add to a paragraph: its rank, its number and its formatting."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from lxml.etree import _Element as Element

from masthead.reading.layout.numbering import BULLET, ListCounter, ListLevel
from masthead.reading.layout.typography import SCRIPTS, Run, level_of
from masthead.reading.office.archive import is_on, setting, whole

_HEADING_STYLE = re.compile(r"heading \d|title", re.IGNORECASE)
_SAMPLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_SAMPLES |= {"decimalZero": "01", "decimalEnclosedCircle": "①", "decimalEnclosedCircleChinese": "①"}
_LEAST_SHIFT = 5  # In half points. Less only lines up one font with another.
_LONGEST_SHIFTED = 8
_LONGEST_ANCESTRY = 20


class WordStyles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iterfind("style")}
        self._lists = {entry.get("numId"): entry for entry in numbering.iterfind("num")}
        self._kinds = {
            kind.get("abstractNumId"): kind for kind in numbering.iterfind("abstractNum")
        }
        self._counters: dict[Element, ListCounter] = defaultdict(ListCounter)
        self._begun: set[str] = set()
        self._inherited = cache(self._look_up)
        self._levels = cache(self._levels_of)

    def is_heading(self, paragraph: Element) -> bool:
        name = setting(self._styles.get(setting(paragraph, "pPr/pStyle")), "name")
        level = self._property(paragraph, "outlineLvl")
        return bool(_HEADING_STYLE.fullmatch(name)) or setting(level, ".") not in ("", "9")

    def look(self, run: Element, paragraph_style: str) -> Run:
        """A run's formatting, with no text yet."""
        own = {child.tag: child for child in run.iterfind("rPr/*")}
        style = setting(own.get("rStyle"), ".")
        found = self._inherited(paragraph_style, "rPr") | self._inherited(style, "rPr") | own
        level = SCRIPTS.get(setting(found.get("vertAlign"), "."), "")
        shift = whole(setting(found.get("position"), "."))
        if abs(shift) >= _LEAST_SHIFT and len(run.findtext("t") or "") <= _LONGEST_SHIFTED:
            level = level or level_of(shift)
        void = any(is_on(found.get(name)) for name in ("strike", "dstrike", "vanish"))
        return Run("", level, setting(found.get("rFonts"), ".", "ascii"), void)

    def label(self, paragraph: Element) -> str:
        """The number or bullet of the next paragraph, if it has one."""
        inherited = self._inherited(setting(paragraph, "pPr/pStyle"), "pPr").get("numPr")
        name, rank = (
            setting(paragraph, f"pPr/numPr/{part}") or setting(inherited, part)
            for part in ("numId", "ilvl")
        )
        if (kind := self._kind(name)) is None:
            return ""
        counter = self._counters[kind]  # Lists of one kind count on, unless one says otherwise.
        if name not in self._begun:
            self._begun.add(name)
            for override in self._lists[name].iterfind("lvlOverride[startOverride]"):
                start = whole(setting(override, "startOverride"), 1)
                counter.restart(whole(override.get("ilvl")), start)
        return counter.next(self._levels(name), whole(rank))

    def _property(self, paragraph: Element, name: str) -> Element | None:
        own = paragraph.find(f"pPr/{name}")
        inherited = self._inherited(setting(paragraph, "pPr/pStyle"), "pPr")
        return inherited.get(name) if own is None else own

    def _look_up(self, name: str, group: str) -> dict[str, Element]:
        ancestry = list(self._ancestry(name))
        return {
            child.tag: child for style in ancestry[::-1] for child in style.iterfind(f"{group}/*")
        }

    def _ancestry(self, name: str) -> Iterator[Element]:
        for _ in range(_LONGEST_ANCESTRY):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = setting(style, "basedOn")

    def _kind(self, name: str) -> Element | None:
        kind = self._kinds.get(setting(self._lists.get(name), "abstractNumId"))
        if shared := setting(kind, "numStyleLink"):
            return next(
                (k for k in self._kinds.values() if setting(k, "styleLink") == shared), None
            )
        return kind

    def _levels_of(self, name: str) -> list[ListLevel]:
        kind = self._kind(name)
        given = [*(() if kind is None else kind.iter("lvl")), *self._lists[name].iter("lvl")]
        levels = {whole(level.get("ilvl")): _level(level) for level in given}
        return [levels.get(depth, ListLevel("")) for depth in range(9)]


def _level(level: Element) -> ListLevel:
    style = setting(level, ".//numFmt")
    if style == "bullet":
        return BULLET
    sample = "一" if "Counting" in style else _SAMPLES.get(style, "1")
    label = setting(level, "lvlText")
    label = re.sub(r"%\d", "", label) if style == "none" else label
    return ListLevel(label, sample, whole(setting(level, "start"), 1))
