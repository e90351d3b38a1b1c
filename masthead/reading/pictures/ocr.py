"""Reads a picture of a page with Tesseract, which is installed when the first one is met."""

import os
import re
import subprocess
from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from masthead import programs
from masthead.errors import MastheadError, Transient
from masthead.isolation.progress import advance
from masthead.reading.layout.headers import is_figure
from masthead.reading.pdf.geometry import RuledLine, Rules, Word
from masthead.reading.pdf.layout import PrintedPage, lay_out
from masthead.reading.pdf.places import Frame
from masthead.reading.pictures.scans import (
    MOST_PIXELS,
    Scan,
    is_blank,
    straightened,
    without_leaders,
    without_rules,
)
from masthead.text import CJK

MAX_PAGES = 500

_INSTALL_SECONDS = 1800
_ENGLISH, _SIMPLIFIED, _TRADITIONAL = "eng", "chi_sim+eng", "chi_tra+eng"
_COLUMNS, _ROWS, _ONE_LINE, _ORIENTATION = "3", "6", "7", "0"  # How Tesseract divides the page.
# Tesseract's confidence, out of 100.
_SURE, _DOUBTFUL, _NOISE = 85, 60, 50
_FEW_WORDS = 50
_SMALLEST_LETTERS = 18  # Pixels. Below that, as in a screenshot, decimal points get lost.
_FIGURE = re.compile(r"\d[\d.,/:]*%?(?<![.,/:])")
_USUAL_POINTS = 10
_BULLETS = {"¢", "©", "«", "®"}  # What Tesseract takes a bullet for.
_DOLLAR = re.compile(r"[§S]\$|\$[§S$]")  # Tesseract often reads a lone $ twice.
_CHINESE = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")


class _Word(NamedTuple):
    page: int
    line: tuple[str, ...]
    box: tuple[int, int, int, int]  # Left, top, right and bottom.
    confidence: float
    text: str


class Recognised(NamedTuple):
    words: list[Word]
    rules: Rules
    frame: Frame


def read_page(picture: Image.Image, number: int) -> PrintedPage:
    """Read a grey picture. A figure that may have been misread is followed by (?)."""
    found = recognise(picture, number)
    page = lay_out(*found) if found else PrintedPage(Frame(number, np.eye(3)), [])
    return page._replace(by_ocr=True)


def recognise(picture: Image.Image, number: int) -> Recognised | None:
    if is_blank(picture):
        return None
    scan = straightened(picture)
    cleaned, rules = without_rules(scan.picture)
    level = scan._replace(picture=without_leaders(cleaned))
    scan, language, words = _best_reading(level)
    height = median(word.box[3] - word.box[1] for word in words) if words else _SMALLEST_LETTERS
    if height < _SMALLEST_LETTERS and 6 * cleaned.width * cleaned.height < MOST_PIXELS:
        scan, language, words = _best_reading(scan.scaled(2.5))
    if _is_tabular(words):
        words = _words([scan.picture], language, _ROWS)
    if _confidence(words) < _NOISE:
        return None
    words = _with_figures_checked(scan.picture, words)
    # Tables are found in points, so measure the page as if its type were of the usual size.
    pixels = _type_size(words) / _USUAL_POINTS
    to_shares = scan.to_shares @ np.diag([pixels, pixels, 1])
    rules = _moved(rules, np.linalg.inv(to_shares) @ level.to_shares)
    return Recognised(_placed(words, pixels), rules, Frame(number, to_shares))


def _best_reading(page: Scan) -> tuple[Scan, str, list[_Word]]:
    """Try one language at a time: given all three, Tesseract mixes the two scripts of Chinese."""
    detected = _run([page.picture], "osd", _ORIENTATION)
    turn = re.search(r"Rotate: ([1-9]\d+)", detected)
    is_english = "Script: Latin" in detected
    chinese = [_SIMPLIFIED, _TRADITIONAL]
    languages = [_ENGLISH, *chinese] if is_english else [*chinese, _ENGLISH]
    tried = []
    for scan in [page.turned(int(turn[1])), page] if turn else [page]:
        picture = scan.picture
        for language in languages:
            words = _words([picture], language, _COLUMNS) or _words([picture], language, _ROWS)
            tried.append((scan, language, words))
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
    """Whether to read the page again by rows, since Tesseract reads a table column by column."""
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


def _type_size(words: list[_Word]) -> float:
    """In pixels. Tesseract's boxes hold only the ink, and most words have no descender."""
    heights = sorted(word.box[3] - word.box[1] for word in words)
    return max(1, 1.2 * heights[len(heights) * 3 // 4])


def _placed(words: list[_Word], pixels: float) -> list[Word]:
    """The words in points, of which each has so many `pixels`. A line's words are equally high."""
    placed: list[Word] = []
    for _, group in groupby(words, key=lambda word: word.line):
        line = list(group)
        size = _type_size(line) / pixels
        size = size if size > 1.4 * _USUAL_POINTS else _USUAL_POINTS
        longer = [word for word in line if len(word.text) > 1] or line
        middle = median(word.box[1] + word.box[3] for word in longer) / 2 / pixels
        for word, following in zip(line, [*line[1:], None], strict=True):
            left, right = word.box[0] / pixels, word.box[2] / pixels
            text = "•" if word is line[0] and following and word.text in _BULLETS else word.text
            text = "$" if _DOLLAR.fullmatch(text) else text
            after = _space(word, following) if following else "\n"
            top, bottom = middle - size / 2, middle + size / 2
            placed.append(Word(left, top, right, bottom, text, len(placed), after))
    return placed


def _space(word: _Word, following: _Word) -> str:
    """Tesseract parts Chinese into words, though it is written without spaces."""
    wide = following.box[0] - word.box[2] > 1.5 * (following.box[3] - following.box[1])
    return "" if _CHINESE.search(word.text[-1] + following.text[0]) and not wide else " "


def _moved(rules: Rules, matrix: np.ndarray) -> Rules:
    """The rules after the picture was scaled, and perhaps turned on its side."""
    ends = [[(start, at, 1), (end, at, 1)] for at, start, end in rules.across]
    ends += [[(at, start, 1), (at, end, 1)] for at, start, end in rules.down]
    moved = Rules([], [])
    for (x0, y0, _), (x1, y1, _) in (np.reshape(ends, (-1, 2, 3)) @ matrix.T).tolist():
        if abs(x1 - x0) > abs(y1 - y0):
            moved.across.append(RuledLine(y0, min(x0, x1), max(x0, x1)))
        else:
            moved.down.append(RuledLine(x0, min(y0, y1), max(y0, y1)))
    return moved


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
