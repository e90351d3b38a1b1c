"""Cleans a picture of a page for OCR."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from masthead.reading.pdf.geometry import RuledLine, Rules

MOST_PIXELS = 20_000_000  # An A3 page at 300 dots to the inch.

_DARK = 160
_TILTS = np.linspace(-3, 3, 61)  # Degrees.
_THICKEST_RULE, _TALLEST_DOT = 8, 10  # Pixels.
_FEWEST_DOTS = 6


class Scan(NamedTuple):
    """A picture that remembers how it was scaled and turned."""

    picture: Image.Image
    to_shares: np.ndarray  # It takes a pixel (x, y, 1) to shares of the original picture.

    @classmethod
    def of(cls, picture: Image.Image) -> "Scan":
        return cls(picture, np.diag([1 / picture.width, 1 / picture.height, 1]))

    def scaled(self, factor: float) -> "Scan":
        shrink = np.diag([1 / factor, 1 / factor, 1])
        return Scan(ImageOps.scale(self.picture, factor), self.to_shares @ shrink)

    def turned(self, degrees: float) -> "Scan":
        """Turned clockwise about its middle."""
        old = self.picture
        new = old.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        back = np.array([[cos, sin, old.width / 2], [-sin, cos, old.height / 2], [0, 0, 1]])
        centred = np.array([[1, 0, -new.width / 2], [0, 1, -new.height / 2], [0, 0, 1]])
        return Scan(new, self.to_shares @ back @ centred)


def is_blank(page: Image.Image) -> bool:
    shades = np.asarray(page)
    return bool(shades.max() - shades.min() < 30)


def straightened(page: Image.Image) -> Scan:
    """Make the page dark on light, no larger than OCR needs, and level."""
    scan = Scan.of(page)
    if page.width * page.height > MOST_PIXELS:
        scan = scan.scaled(math.sqrt(MOST_PIXELS / (page.width * page.height)))
    page = ImageOps.autocontrast(scan.picture)
    if np.median(np.asarray(page)[::4, ::4]) < 100:
        page = ImageOps.invert(page)
    ys, xs = np.nonzero(np.asarray(page)[:, ::8] < _DARK)

    def sharpness(tilt: float) -> float:
        """Level lines put all their ink in a few rows."""
        rows = (ys + 8 * xs * math.tan(math.radians(tilt)) + page.width).astype(int)
        return float(np.square(np.bincount(rows)).sum())

    tilt = max(_TILTS, key=sharpness)
    scan = scan._replace(picture=page)
    return scan if sharpness(tilt) < 1.05 * sharpness(0) else scan.turned(float(tilt))


def without_rules(page: Image.Image) -> tuple[Image.Image, Rules]:
    """Erase a table's lines, which OCR would read as letters, and say where they were.

    Thick bars stay, as they may hold light text.
    """
    rules = Rules([], [])
    shades = np.array(page)
    dark = shades < _DARK + 40
    length = max(100, min(page.size) // 15)
    for marks, view, found in ((dark, shades, rules.across), (dark.T, shades.T, rules.down)):
        long = np.zeros(marks.shape, bool)
        for row in np.flatnonzero(marks.sum(axis=1) >= length).tolist():
            for start, end in _runs(marks[row], length):
                long[row, start:end] = True
        thin = long & ~np.roll(long, _THICKEST_RULE, 0) & ~np.roll(long, -_THICKEST_RULE, 0)
        view[thin | np.roll(thin, 1, 0) | np.roll(thin, -1, 0)] = 255
        for row in np.flatnonzero(thin.any(axis=1)).tolist():
            found += [RuledLine(row, *run) for run in _runs(thin[row], length // 2)]
    return Image.fromarray(shades), rules


def without_leaders(page: Image.Image) -> Image.Image:
    """Erase the dots that lead from a label to its figure, which OCR would read as words."""
    shades = np.array(page)
    dark = shades < _DARK
    for row in range(_TALLEST_DOT, len(dark) - _TALLEST_DOT):
        edges = np.flatnonzero(np.diff(dark[row], prepend=False, append=False)).reshape(-1, 2)
        if len(edges) < _FEWEST_DOTS:
            continue
        starts, ends = edges.T
        steps = np.diff(starts)
        clear = ~(dark[row - _TALLEST_DOT, starts] | dark[row + _TALLEST_DOT, starts])
        dots = clear & (ends - starts <= _TALLEST_DOT)
        even = dots[:-2] & dots[1:-1] & dots[2:] & (np.abs(np.diff(steps)) <= 3)
        even &= steps[1:] < 5 * _TALLEST_DOT
        for first, last in _runs(even, _FEWEST_DOTS - 2):
            left, right = max(0, starts[first] - 2), ends[last + 1] + 2
            # The stems of "mm" are evenly spaced too, but are taller.
            around = dark[row - _TALLEST_DOT : row + _TALLEST_DOT + 1, left:right]
            if around.any(axis=1).sum() < _TALLEST_DOT:
                shades[row - _TALLEST_DOT // 2 : row + _TALLEST_DOT // 2, left:right] = 255
    return Image.fromarray(shades)


def _runs(marks: np.ndarray, length: int) -> list[list[int]]:
    """The start and end of each unbroken run of marks that is at least so long."""
    edges = np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)
    runs: list[list[int]] = edges[edges[:, 1] - edges[:, 0] >= length].tolist()
    return runs
