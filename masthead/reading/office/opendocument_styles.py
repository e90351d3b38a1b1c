"""What OpenDocument's styles add to its text."""

import re
from collections.abc import Iterator
from functools import cache

from lxml.etree import _Element as Element

from masthead.reading.layout.numbering import BULLET, ListLevel
from masthead.reading.layout.typography import Run, level_of
from masthead.reading.office.archive import setting, whole

_POSITIONS = {"super": 1, "sub": -1}
_LONGEST_ANCESTRY = 20


class OpenStyles:
    def __init__(self, *roots: Element) -> None:
        """If two of the `roots` define a style of the same name, the later one wins."""
        self._styles = {
            (style.get("family", ""), style.get("name", style.tag)): style
            for root in roots
            for style in root.xpath("styles/* | automatic-styles/*")
        }
        self._fonts = {
            face.get("name"): face.get("font-family", "")
            for root in roots
            for face in root.iter("font-face")
        }
        self.look = cache(self._look)
        self.levels = cache(self._levels)
        self.emphasis = cache(self._emphasis)

    def is_hidden(self, sheet: Element) -> bool:
        style = self._styles.get(("table", sheet.get("style-name", "")))
        return setting(style, "table-properties", "display") == "false"

    def is_general(self, cell_style: str) -> bool:
        """Whether a number in such a cell has no format."""
        return not any(s.get("data-style-name") for s in self._ancestry("table-cell", cell_style))

    def scale(self, cell_style: str) -> float:
        name = setting(self._styles.get(("table-cell", cell_style)), ".", "data-style-name")
        return 1 / (whole(setting(self._styles.get(("", name)), "number", "display-factor")) or 1)

    def _emphasis(self, cell_style: str) -> tuple[bool, int]:
        """Whether such a cell is bold, and its indent in hundredths of the file's unit."""
        style = self._styles.get(("table-cell", cell_style))
        margin = re.match(
            r"\d{0,4}\.?\d{1,9}", setting(style, "paragraph-properties", "margin-left")
        )
        is_bold = setting(style, "text-properties", "font-weight") == "bold"
        return is_bold, round(100 * float(margin[0])) if margin else 0

    def _look(self, family: str, name: str, outer: Run) -> Run:
        found: dict[str, str] = {}
        for style in self._ancestry(family, name):
            for properties in style.iterfind("text-properties"):
                found = dict(properties.items()) | found
        position = found.get("text-position", "").partition(" ")[0].removesuffix("%")
        offset = _POSITIONS.get(position) or whole(position.partition(".")[0])
        line = found.get("text-line-through-style") or found.get("text-line-through-type")
        font = found.get("font-family") or self._fonts.get(found.get("font-name"), "")
        return Run(
            "",
            level_of(offset) if position else outer.level,
            font.strip("'\"") or outer.font,
            found.get("display") == "none" or (line != "none" if line else outer.void),
        )

    def _ancestry(self, family: str, name: str) -> Iterator[Element]:
        for _ in range(_LONGEST_ANCESTRY):
            if (style := self._styles.get((family, name))) is None:
                return
            yield style
            name = style.get("parent-style-name", "")

    def _levels(self, name: str) -> list[ListLevel]:
        style = self._styles.get(("", name))
        return [] if style is None else [_level(level) for level in style.iterchildren("*")]


def _level(level: Element) -> ListLevel:
    if level.tag.endswith(("bullet", "image")):
        return BULLET
    sample = level.get("num-format", "").partition(",")[0]
    rank, shown = whole(level.get("level"), 1), whole(level.get("display-levels"), 1)
    counts = ".".join(f"%{at}" for at in range(max(1, rank - shown + 1), min(rank, 9) + 1))
    label = level.get("num-prefix", "") + counts + level.get("num-suffix", "")
    return ListLevel(label if sample else "", sample, whole(level.get("start-value"), 1))
