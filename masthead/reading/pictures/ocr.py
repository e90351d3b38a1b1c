"""Reads a picture of a page with Tesseract, which is installed when the first one is met."""

import os
import re
import subprocess
from collections.abc import Sequence
from io import BytesIO
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import NamedTuple

from PIL import Image, ImageOps

from masthead import programs
from masthead.errors import MastheadError, Transient
from masthead.isolation.progress import advance
from masthead.reading.layout.headers import is_figure
from masthead.reading.pictures.scans import MOST_PIXELS, is_blank, straightened, without_rules
from masthead.text import CJK

MAX_PAGES = 500
NOTHING_FOUND = "OCR found no English or Chinese text in it."

_INSTALL_SECONDS = 1800
_ENGLISH, _SIMPLIFIED, _TRADITIONAL = "eng", "chi_sim+eng", "chi_tra+eng"
_COLUMNS, _ROWS, _ONE_LINE, _ORIENTATION = "3", "6", "7", "0"  # How Tesseract divides the page.
# Tesseract's confidence, out of 100.
_SURE, _DOUBTFUL, _NOISE = 85, 60, 50
_FEW_WORDS = 50
_SMALLEST_LETTERS = 18  # Pixels. Below that, as in a screenshot, decimal points get lost.
_FIGURE = re.compile(r"\d[\d.,/:]*%?(?<![.,/:])")
_BULLET = re.compile(r"^[¢©«®] ")
_CHINESE = f"[{CJK}\u3000-\u303f\uff00-\uffef]"
_NEEDLESS_SPACE = re.compile(f"(?<={_CHINESE}) | (?={_CHINESE})")


class _Word(NamedTuple):
    page: int
    line: tuple[str, ...]
    box: tuple[int, int, int, int]  # Left, top, right and bottom.
    confidence: float
    text: str


def read_lines(page: Image.Image) -> list[str]:
    """The lines of a grey picture. A figure that may have been misread is followed by (?)."""
    if is_blank(page):
        return []
    page = without_rules(straightened(page))
    page, language, words = _best_reading(page)
    height = median(word.box[3] - word.box[1] for word in words) if words else _SMALLEST_LETTERS
    if height < _SMALLEST_LETTERS and 6 * page.width * page.height < MOST_PIXELS:
        page, language, words = _best_reading(ImageOps.scale(page, 2.5))
    if _is_tabular(words):
        words = _words([page], language, _ROWS)
    if _confidence(words) < _NOISE:
        return []
    words = _with_figures_checked(page, words)
    return [_line(list(line)) for _, line in groupby(words, key=lambda word: word.line)]


def _best_reading(page: Image.Image) -> tuple[Image.Image, str, list[_Word]]:
    """One language at a time: given all three, Tesseract mixes the two scripts of Chinese."""
    detected = _run([page], "osd", _ORIENTATION)
    turn = re.search(r"Rotate: ([1-9]\d+)", detected)
    is_english = "Script: Latin" in detected
    chinese = [_SIMPLIFIED, _TRADITIONAL]
    languages = [_ENGLISH, *chinese] if is_english else [*chinese, _ENGLISH]
    tried = []
    for picture in [page.rotate(-int(turn[1]), expand=True), page] if turn else [page]:
        for language in languages:
            words = _words([picture], language, _COLUMNS) or _words([picture], language, _ROWS)
            tried.append((picture, language, words))
            advance()
            foreign = (
                any(word.confidence < _NOISE / 2 for word in words) and len(words) <= _FEW_WORDS
            )
            enough = _DOUBTFUL if is_english and len(words) > _FEW_WORDS else _SURE
            if _confidence(words) >= enough and not foreign:
                return tried[-1]
    return max(tried, key=lambda reading: _confidence(reading[2]))


def _confidence(words: list[_Word]) -> float:
    lengths = [len(word.text) for word in words]
    return fmean([word.confidence for word in words], lengths) if words else 0


def _is_tabular(words: list[_Word]) -> bool:
    """Looking for columns of prose, Tesseract reads a table's columns one after another."""
    lines = [[word.text for word in line] for _, line in groupby(words, key=lambda w: w.line)]
    figures = sum(is_figure(line[-1]) and (len(line) == 1 or is_figure(line[-2])) for line in lines)
    short = sum(len("".join(line)) < 25 for line in lines)
    return (figures > 1 and 6 * figures > len(lines)) or 3 * short > 2 * len(lines)


def _with_figures_checked(page: Image.Image, words: list[_Word]) -> list[_Word]:
    """Read doubtful figures again, alone and as English: among Chinese, % is often taken for 9%."""
    doubtful = [w for w in words if w.confidence < _SURE and re.search(r"\d", w.text)]
    crops = [ImageOps.expand(page.crop(word.box), 20, 255) for word in doubtful]
    again = _words(crops, _ENGLISH, _ONE_LINE) if crops else []
    checked = {}
    for number, word in enumerate(doubtful, 1):
        second = [other for other in again if other.page == number]
        figure = _FIGURE.search(word.text)
        other = _FIGURE.search("".join(part.text for part in second))
        if not figure or (other and other[0] == figure[0]):
            continue
        if other and len(other[0]) > 2 and figure[0].replace("9%", "%").endswith(other[0]):
            checked[word] = word.text.replace("9%", "%", 1)
        elif word.confidence < _DOUBTFUL:
            checked[word] = word.text.replace(figure[0], f"{figure[0]}(?)", 1)
    return [word._replace(text=checked.get(word, word.text)) for word in words]


def _line(words: list[_Word]) -> str:
    text = words[0].text
    for before, word in pairwise(words):
        wide = word.box[0] - before.box[2] > 1.5 * (word.box[3] - word.box[1])
        text += ("\t" if wide else " ") + word.text
    return _NEEDLESS_SPACE.sub("", _BULLET.sub("• ", text)).replace("\t", " ")


def _words(pages: Sequence[Image.Image], language: str, layout: str) -> list[_Word]:
    words = []
    for row in _run(pages, language, layout, "tsv").splitlines()[1:]:
        _, page, *line, _, left, top, width, height, confidence, text = row.split("\t")
        if text.strip(" |"):
            box = int(left), int(top), int(left) + int(width), int(top) + int(height)
            words.append(_Word(int(page), tuple(line), box, float(confidence), text.strip()))
    return words


def _run(pages: Sequence[Image.Image], language: str, layout: str, *output: str) -> str:
    try:
        prefix = programs.installed("tesseract") or programs.ensure(
            "tesseract", lambda news: advance(news, seconds=_INSTALL_SECONDS)
        )
    except MastheadError as error:
        raise Transient(str(error)) from None
    file = BytesIO()
    pages[0].save(file, "TIFF", save_all=True, append_images=pages[1:], compression="raw")
    done = subprocess.run(
        [prefix / "bin/tesseract", "-", "-", "-l", language, "--psm", layout, *output],
        input=file.getvalue(),
        capture_output=True,
        check=layout != _ORIENTATION,  # That fails on a page with few letters.
        # Its threads spin while they wait, which is many times slower on a busy machine.
        env=os.environ | {"OMP_THREAD_LIMIT": "1", "TESSDATA_PREFIX": f"{prefix}/share/tessdata"},
    )
    return done.stdout.decode(errors="replace")
