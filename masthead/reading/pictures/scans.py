"""Cleans a picture of a page for OCR."""

import math

import numpy as np
from PIL import Image, ImageOps

MOST_PIXELS = 20_000_000  # An A3 page at 300 dots to the inch.

_DARK = 160
_TILTS = np.linspace(-3, 3, 61)  # Degrees.
_THICKEST_RULE = 8


def is_blank(page: Image.Image) -> bool:
    shades = np.asarray(page)
    return bool(shades.max() - shades.min() < 30)


def straightened(page: Image.Image) -> Image.Image:
    """Dark on light, no larger than OCR needs, and with its lines level."""
    if page.width * page.height > MOST_PIXELS:
        page = ImageOps.scale(page, math.sqrt(MOST_PIXELS / (page.width * page.height)))
    page = ImageOps.autocontrast(page)
    if np.median(np.asarray(page)[::4, ::4]) < 100:
        page = ImageOps.invert(page)
    ys, xs = np.nonzero(np.asarray(page)[:, ::8] < _DARK)

    def sharpness(tilt: float) -> float:
        """Level lines put all their ink in a few rows."""
        rows = (ys + 8 * xs * math.tan(math.radians(tilt)) + page.width).astype(int)
        return float(np.square(np.bincount(rows)).sum())

    tilt = max(_TILTS, key=sharpness)
    if sharpness(tilt) < 1.05 * sharpness(0):
        return page
    return page.rotate(-float(tilt), Image.Resampling.BICUBIC, fillcolor=255)


def without_rules(page: Image.Image) -> Image.Image:
    """A table's lines would be read as letters. Thick bars stay, as they may hold light text."""
    shades = np.array(page)
    dark = shades < _DARK + 40
    length = max(100, min(page.size) // 15)
    for marks, view in ((dark, shades), (dark.T, shades.T)):
        long = np.zeros(marks.shape, bool)
        for row in np.flatnonzero(marks.sum(axis=1) >= length):
            edges = np.flatnonzero(np.diff(marks[row], prepend=False, append=False)).reshape(-1, 2)
            for start, end in edges[edges[:, 1] - edges[:, 0] >= length]:
                long[row, start:end] = True
        thin = long & ~np.roll(long, _THICKEST_RULE, 0) & ~np.roll(long, -_THICKEST_RULE, 0)
        view[thin | np.roll(thin, 1, 0) | np.roll(thin, -1, 0)] = 255
    return Image.fromarray(shades)
