"""A PDF page's characters as its reader sees them.

A PDF has no formatting, only glyphs and lines at places. So raised text is found by its baseline,
and struck text by the line that crosses it.
"""

import ctypes
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from masthead.reading.layout.symbols import as_drawn
from masthead.reading.layout.typography import Level, shifted
from masthead.reading.pdf.tables.grids import RuledLine

# As shares of the height of the text around them.
_LEAST_SHIFT, _MOST_SHIFT, _SMALLER, _NEAR = 0.08, 0.65, 0.9, 0.35
_STRIKE_FROM, _STRIKE_TO, _FALLS_SHORT = 0.12, 0.45, 0.15
_LONGEST_SHIFTED = 12
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]")  # Glyphs in place of letters.
# Where a symbol font's sign may pose as a letter. Asking for every letter's font is slow.
_MAYBE_SYMBOL = re.compile(r"[\xa1-\xff\uf020-\uf0ff]|(?<![A-Za-z])[A-Za-z](?=[A-Za-z]{0,3}\b)")
_SAME_IN_SYMBOL = "°±×÷µ·¬®©"  # pdfium has already put these right.
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


class Box(NamedTuple):
    """On the upright page, where y grows downwards."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


class _Stretch(NamedTuple):
    """Characters in a row on one baseline."""

    indexes: list[int]
    baseline: float


class PageLetters:
    """`texts` has what each of pdfium's characters stands for, which may be nothing."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._page, self._raw = page, page.raw
        count = page.count_chars()
        text = page.get_text_range()
        if len(text) != count:
            text = "".join(
                chr(min(raw.FPDFText_GetUnicode(page, n), 0x10FFFF)) for n in range(count)
            )
        self.texts = list(text)
        self.upright = self._upright()
        for found in _MAYBE_SYMBOL.finditer(text):
            if found[0] not in _SAME_IN_SYMBOL:
                self.texts[found.start()] = as_drawn(found[0], self._font(found.start()))

    def box(self, index: int) -> Box:
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._raw, index, box)
        return Box(*self.upright.on_rect(box.left, box.bottom, box.right, box.top))

    def is_invisible(self) -> bool:
        """Whether it is the text that a scanner's own OCR laid over a picture."""
        drawn = (n for n, text in enumerate(self.texts) if text.strip())
        middle = next((n for n in drawn if n >= len(self.texts) // 2), 0)
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._raw, middle))
        return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def mend(self, lines: list[RuledLine], struck: Iterable[Box]) -> set[RuledLine]:
        """Apply what is drawn on the page, and return the level `lines` that strike text out."""
        stretches = list(self._stretches())
        self._shift(stretches)
        self._right_to_left()
        for area in struck:
            for indexes, baseline in stretches:
                if area.top < baseline - 0.25 * area.height < area.bottom:
                    self._erase(self._between(indexes, area.left, area.right))
        return self._strike(stretches, sorted(lines))

    def _upright(self) -> pdfium.PdfMatrix:
        """Turns the page so that most of its text runs to the right, and y downwards."""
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

    def _font(self, index: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._raw, index, name, len(name), None)
        return name.value.decode("latin-1").rpartition("+")[2]

    def _stretches(self) -> Iterator[_Stretch]:
        x, y = ctypes.c_double(), ctypes.c_double()
        across, down = self.upright.b, self.upright.d

        def baseline(index: int) -> float:
            raw.FPDFText_GetCharOrigin(self._raw, index, x, y)
            return round(float(across * x.value + down * y.value), 1)

        drawn = (index for index, text in enumerate(self.texts) if text.strip())
        return (_Stretch(list(indexes), at) for at, indexes in groupby(drawn, baseline))

    def _size(self, index: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._raw, index, matrix)
        scale = max(abs(matrix.c), abs(matrix.d))
        return float(raw.FPDFText_GetFontSize(self._raw, index) * scale)

    def _shift(self, stretches: list[_Stretch]) -> None:
        base = None
        for before, this, after in zip(
            [None, *stretches], stretches, [*stretches[1:], None], strict=False
        ):
            level: Level = self._level(this, base, before) if base and before else ""
            if not level or not before:
                base = this
                if after and self._level(this, after, None) == "raised":  # As a footnote begins.
                    self._write(this, "raised", "")
                continue
            self._join(before, this)
            spaced = "".join(self.texts[before.indexes[-1] + 1 : this.indexes[0]])
            self._write(this, level, spaced or "x")
            if after and base and abs(after.baseline - base.baseline) < 1:
                self._join(this, after)

    def _level(self, small: _Stretch, base: _Stretch, before: _Stretch | None) -> Level:
        """Whether `small` is a script of `base`. With nothing `before` it, `base` follows it."""
        if len(small.indexes) > _LONGEST_SHIFTED:
            return ""
        size = self._size(base.indexes[-1 if before else 0])
        rise = (base.baseline - small.baseline) / (size or 1)
        if not _LEAST_SHIFT < abs(rise) < _MOST_SHIFT:
            return ""
        gap = self._gap(before, small) if before else self._gap(small, base)
        smaller = self._size(small.indexes[0]) < _SMALLER * size
        # Some programs raise a mark without making it smaller.
        touching = before is not None and rise > 0.25 and abs(gap) < 0.1 * size
        if not (touching or (smaller and -size < gap < _NEAR * size)):
            return ""
        return "raised" if rise > 0 else "lowered"

    def _gap(self, left: _Stretch, right: _Stretch) -> float:
        return self.box(right.indexes[0]).left - self.box(left.indexes[-1]).right

    def _join(self, left: _Stretch, right: _Stretch) -> None:
        """pdfium takes a change of baseline for the end of a line."""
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
        for indexes, baseline in stretches if lines else ():
            size = self._size(indexes[len(indexes) // 2])
            first = bisect_left(heights, baseline - _STRIKE_TO * size)
            for line in lines[first : bisect_right(heights, baseline - _STRIKE_FROM * size)][:100]:
                crossed = self._between(indexes, line.start, line.end)
                if crossed and self._fits(line, crossed, size):
                    self._erase(crossed)
                    striking.add(line)
        return striking

    def _fits(self, line: RuledLine, crossed: list[int], size: float) -> bool:
        """A chart's line runs on past the words in its way, and a tick covers only part of one."""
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
        """pdfium turns such text around letter by letter, even the two letters of one glyph."""
        if not _RIGHT_TO_LEFT.search(text := "".join(self.texts)) and not _SHAPED.search(text):
            return
        turned = [n for n, text in enumerate(self.texts) if _RIGHT_TO_LEFT.match(text)]
        for _, same in groupby(turned, key=self.box):
            glyph = list(same)
            for index, letter in zip(glyph, [self.texts[n] for n in glyph[::-1]], strict=True):
                self.texts[index] = letter
        breaks = [-1, *(n for n, text in enumerate(self.texts) if text == "\n"), len(self.texts)]
        for start, end in pairwise(breaks):
            line = "".join(self.texts[start + 1 : end])
            if _RIGHT_TO_LEFT.search(line) and re.match(r"[^()]*\)[^()]*\(", line):
                self.texts[start + 1 : end] = [
                    t.translate(_MIRRORED) for t in self.texts[start + 1 : end]
                ]
        self.texts = [
            unicodedata.normalize("NFKC", t) if _SHAPED.match(t) else t for t in self.texts
        ]
