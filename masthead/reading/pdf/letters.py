"""A PDF page's characters as its reader sees them.

A PDF has no formatting, only glyphs and lines at places. So raised text is found by its baseline,
and struck text by the line that crosses it.
"""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.reading.layout.symbols import as_drawn
from masthead.reading.layout.typography import Level, shifted
from masthead.reading.pdf.geometry import RIGHT_TO_LEFT, Box, RuledLine
from masthead.reading.pdf.radicals import ordinary_characters

LEVEL_DEGREES = 8  # Text that is turned by no more still runs from left to right.

# As shares of the height of the text around them.
_LEAST_SHIFT, _MOST_SHIFT, _SMALLER, _NEAR = 0.08, 0.65, 0.9, 0.35
_STRIKE_FROM, _STRIKE_TO, _FALLS_SHORT = 0.12, 0.45, 0.15
_SMALLEST = 0.4  # Of the size of a watermark or an initial, ordinary text has less.
_LONGEST_SHIFTED = 12
_PALE = 130  # Of 255, which is black.
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")  # Glyphs in place of letters.
# Where a symbol font's sign may pose as a letter. Asking for every letter's font is slow.
_MAYBE_SYMBOL = re.compile(r"[\xa1-\xff\uf020-\uf0ff]|(?<![A-Za-z])[A-Za-z](?=[A-Za-z]{0,3}\b)")
_SAME_IN_SYMBOL = "°±×÷µ·¬®©"  # pdfium has already put these right.
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


class _Stretch(NamedTuple):
    """Characters in a row on one baseline."""

    indexes: list[int]
    baseline: float


class PageLetters:
    """The characters of a page. `texts` has the text of each, which is empty once it is erased."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._page, self._raw = page, page.raw
        self._origin, self._matrix = (ctypes.c_double(), ctypes.c_double()), raw.FS_MATRIX()
        count = page.count_chars()
        text = page.get_text_range()
        if len(text) != count:
            text = "".join(
                chr(min(raw.FPDFText_GetUnicode(page, n), 0x10FFFF)) for n in range(count)
            )
        self.texts = list(ordinary_characters(text))
        # For each raised or lowered character, a character of the line that it belongs to.
        self.bases: dict[int, int] = {}
        self.upright = self._upright()
        for found in _MAYBE_SYMBOL.finditer(text):
            if found[0] not in _SAME_IN_SYMBOL:
                self.texts[found.start()] = as_drawn(found[0], self._font_name(found.start()))

    def box(self, index: int) -> Box:
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._raw, index, box)
        return Box(*self.upright.on_rect(box.left, box.bottom, box.right, box.top))

    def boxes(self, indexes: list[int]) -> np.ndarray:
        """The left, top, right and bottom of many characters, faster than `box` gives them."""
        found = (raw.FS_RECTF * len(indexes))()
        for place, index in enumerate(indexes):
            raw.FPDFText_GetLooseCharBox(self._raw, index, found[place])
        corners = np.frombuffer(found, np.float32).reshape(-1, 2, 2)
        turn = self.upright
        corners = corners @ np.array([[turn.a, turn.b], [turn.c, turn.d]], float)
        return np.hstack([corners.min(axis=1), corners.max(axis=1)])

    def baseline(self, index: int) -> float:
        x, y = self._origin
        raw.FPDFText_GetCharOrigin(self._raw, index, x, y)
        return round(float(self.upright.b * x.value + self.upright.d * y.value), 1)

    def size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._raw, index, self._matrix)
        scale = max(abs(self._matrix.c), abs(self._matrix.d))
        return float(raw.FPDFText_GetFontSize(self._raw, index) * scale)

    def angle(self, index: int) -> float:
        """By how many degrees, from 0 to 180, a character is turned from the page's other text."""
        raw.FPDFText_GetMatrix(self._raw, index, self._matrix)
        x, y = self.upright.on_point(self._matrix.a, self._matrix.b)
        return abs(math.degrees(math.atan2(y, x)))

    def font(self, index: int) -> int:
        """A number that is the same for the characters of one font."""
        font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(self._raw, index))
        return ctypes.addressof(font.contents) if font else 0

    def is_pale(self, index: int) -> bool:
        red, green, blue, opacity = (ctypes.c_uint() for _ in range(4))
        known = raw.FPDFText_GetFillColor(self._raw, index, red, green, blue, opacity)
        darkness = (255 - min(red.value, green.value, blue.value)) * opacity.value / 255
        return bool(known) and darkness < _PALE

    def is_invisible(self) -> bool:
        """Whether it is the text that a scanner's own OCR laid over a picture."""
        drawn = (n for n, text in enumerate(self.texts) if text.strip())
        middle = next((n for n in drawn if n >= len(self.texts) // 2), 0)
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._raw, middle))
        return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def mend(self, lines: list[RuledLine], struck: Iterable[Box]) -> set[RuledLine]:
        """Mark raised and lowered text, and erase what `lines` or `struck` areas cross out.

        Returns those of the horizontal `lines` that cross text out, and so rule no table.
        """
        stretches = list(self._stretches())
        self._shift(stretches)
        self._right_to_left()
        for area in struck:
            for indexes, baseline in stretches:
                if area.top < baseline - 0.25 * area.height < area.bottom:
                    self._erase(self._between(indexes, area.left, area.right))
        return self._strike(stretches, sorted(lines))

    def _upright(self) -> pdfium.PdfMatrix:
        """The matrix that makes most of the text run to the right, and y grow downwards."""
        matrix, count = raw.FS_MATRIX(), len(self.texts)
        directions = [(1, 0)]
        for index in range(0, count, count // 20 + 1):
            if not raw.FPDFText_IsGenerated(self._raw, index):
                raw.FPDFText_GetMatrix(self._raw, index, matrix)
                level = abs(matrix.a) >= abs(matrix.b)
                sign = 1 if (matrix.a if level else matrix.b) >= 0 else -1
                directions.append((sign, 0) if level else (0, sign))
        cos, sin = max(directions[::-1], key=directions.count)
        return pdfium.PdfMatrix(cos, sin, sin, -cos)

    def _font_name(self, index: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._raw, index, name, len(name), None)
        return name.value.decode("latin-1").rpartition("+")[2]

    def _stretches(self) -> Iterator[_Stretch]:
        drawn = (index for index, text in enumerate(self.texts) if text.strip())
        return (_Stretch(list(indexes), at) for at, indexes in groupby(drawn, self.baseline))

    def _shift(self, stretches: list[_Stretch]) -> None:
        base = None
        for before, this, after in zip(
            [None, *stretches], stretches, [*stretches[1:], None], strict=False
        ):
            level: Level = self._level(this, base, before) if base and before else ""
            if not (level and before and base):
                base = this
                if after and self._level(this, after, None) == "raised":  # As a footnote begins.
                    self._write(this, "raised", "")
                    self.bases |= dict.fromkeys(this.indexes, after.indexes[0])
                continue
            self.bases |= dict.fromkeys(this.indexes, base.indexes[-1])
            self._join(before, this)
            spaced = "".join(self.texts[before.indexes[-1] + 1 : this.indexes[0]])
            self._write(this, level, spaced or "x")
            if after and abs(after.baseline - base.baseline) < 1:
                self._join(this, after)

    def _level(self, small: _Stretch, base: _Stretch, before: _Stretch | None) -> Level:
        """Whether `small` is raised or lowered from the line of `base`.

        `before` is the stretch just before it. If that is None, `small` begins the line.
        """
        if len(small.indexes) > _LONGEST_SHIFTED:
            return ""
        size = self.size(base.indexes[-1 if before else 0])
        rise = (base.baseline - small.baseline) / (size or 1)
        if not _LEAST_SHIFT < abs(rise) < _MOST_SHIFT:
            return ""
        gap = self._gap(before, small) if before else self._gap(small, base)
        own_size = self.size(small.indexes[0])
        if (
            own_size < _SMALLEST * size
            or abs(self.angle(base.indexes[0]) - self.angle(small.indexes[0])) > LEVEL_DEGREES
        ):
            return ""  # The base is a watermark, or the large first letter of a chapter.
        smaller = own_size < _SMALLER * size
        # Some programs raise a mark without making it smaller.
        touching = before is not None and rise > 0.25 and abs(gap) < 0.1 * size
        if not (touching or (smaller and -size < gap < _NEAR * size)):
            return ""
        return "raised" if rise > 0 else "lowered"

    def _gap(self, left: _Stretch, right: _Stretch) -> float:
        return self.box(right.indexes[0]).left - self.box(left.indexes[-1]).right

    def _join(self, left: _Stretch, right: _Stretch) -> None:
        """Remove the line break that pdfium puts wherever the baseline changes."""
        between = range(left.indexes[-1] + 1, right.indexes[0])
        apart = self._gap(left, right) > 0.15 * self.box(left.indexes[-1]).height
        self._erase(between)
        if between and apart:
            self.texts[between[0]] = " "

    def _write(self, stretch: _Stretch, level: Level, before: str) -> None:
        span = range(stretch.indexes[0], stretch.indexes[-1] + 1)
        text = "".join(self.texts[index] for index in span)
        written = shifted(text, level, before)
        if all(len(self.texts[index]) == 1 for index in span) and len(written) == len(span):
            self.texts[span.start : span.stop] = written
        else:
            self._erase(span)
            self.texts[span.start] = written

    def _strike(self, stretches: list[_Stretch], lines: list[RuledLine]) -> set[RuledLine]:
        heights = [line.at for line in lines]
        striking = set()
        sizes = [self.size(s.indexes[len(s.indexes) // 2]) for s in stretches] if lines else []
        largest = median(sizes) / _SMALLEST if sizes else 0
        for (indexes, baseline), size in zip(stretches, sizes, strict=False):
            if size > largest or self.angle(indexes[0]) > LEVEL_DEGREES:
                continue  # A table's rules run through a watermark, and strike nothing out.
            first = bisect_left(heights, baseline - _STRIKE_TO * size)
            for line in lines[first : bisect_right(heights, baseline - _STRIKE_FROM * size)][:100]:
                crossed = self._between(indexes, line.start, line.end)
                if crossed and self._fits(line, crossed, size):
                    self._erase(crossed)
                    striking.add(line)
        return striking

    def _fits(self, line: RuledLine, crossed: list[int], size: float) -> bool:
        """Whether the line is as long as the text. A chart's is longer, and a tick shorter."""
        boxes = [self.box(index) for index in crossed]
        spare = min(box.left for box in boxes) - line.start, line.end - max(b.right for b in boxes)
        return all(-_FALLS_SHORT * size < length < size for length in spare)

    def _between(self, indexes: list[int], left: float, right: float) -> list[int]:
        boxes = ((index, self.box(index)) for index in indexes)
        return [index for index, box in boxes if left < (box.left + box.right) / 2 < right]

    def _erase(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            self.texts[index] = ""

    def _right_to_left(self) -> None:
        """Mend Arabic and Hebrew, where pdfium reverses brackets and a glyph's two letters."""
        if not RIGHT_TO_LEFT.search(text := "".join(self.texts)) and not _SHAPED.search(text):
            return
        turned = [n for n, text in enumerate(self.texts) if RIGHT_TO_LEFT.match(text)]
        for _, same in groupby(turned, key=lambda index: self.box(index).edges()):
            glyph = list(same)
            for index, letter in zip(glyph, [self.texts[n] for n in glyph[::-1]], strict=True):
                self.texts[index] = letter
        breaks = [-1, *(n for n, text in enumerate(self.texts) if text == "\n"), len(self.texts)]
        for start, end in pairwise(breaks):
            line = "".join(self.texts[start + 1 : end])
            if RIGHT_TO_LEFT.search(line) and re.match(r"[^()]*\)[^()]*\(", line):
                self.texts[start + 1 : end] = [
                    t.translate(_MIRRORED) for t in self.texts[start + 1 : end]
                ]
        self.texts = [
            unicodedata.normalize("NFKC", t) if _SHAPED.match(t) else t for t in self.texts
        ]
