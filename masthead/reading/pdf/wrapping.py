"""Turns the printed lines of a PDF back into paragraphs."""

import re
from collections.abc import Iterator
from itertools import groupby

from masthead.reading.layout.headers import is_figure
from masthead.reading.layout.tables import MAX_LEAD_TOKENS, TableRow, gather, joined
from masthead.reading.passages import plain
from masthead.text import CJK, estimate_tokens

UNSPACED = re.compile(f"(?![\uac00-\ud7af])[{CJK}\u3000-\u303f\uff00-\uffef]")
BREAK_MARKS = "\x02\ufffe"  # What pdfium gives for a hyphen at the end of a line.

_BROKEN_WORD = re.compile(rf"\b(\w++)[{BREAK_MARKS}](\w*)")
_COMPOUND = re.compile(r"\b(\w++)-(?=(\w+))")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": None})
_ITEM = re.compile(r"[•▪●■◦–-]\s|\d{1,2}[.)]\s|[(（]?[\d一二三四五六七八九十]{1,2}[、）]")
_SENTENCE_END = re.compile(r"[.!?:。！？：][”’\"')）]*$")
_FEW_LINES = 12
_SHORT = 0.75  # Of a full line.


def normalised(text: str) -> str:
    return plain(text).translate(_LIGATURES)


def printed_lines(text: str) -> list[str]:
    """The lines that hold anything. A word that was broken over two lines joins them."""
    compounds = set(_COMPOUND.findall(text.lower()))

    def mend(word: re.Match[str]) -> str:
        split = word[2][:1].islower() and (word[1].lower(), word[2].lower()) not in compounds
        return f"{word[1]}{'' if split else '-'}{word[2]}"

    lines = normalised(_BROKEN_WORD.sub(mend, text)).split("\n")
    return [" ".join(words) for line in lines if (words := line.split())]


def join_lines(lines: list[str]) -> str:
    """Join wrapped lines with a space, except within Chinese text or within one figure."""
    if is_wrapped_figure(lines):
        return "".join(lines)
    parts = lines[:1]
    for line in lines[1:]:
        end = parts[-1][-1:]
        hyphen = end in f"-{BREAK_MARKS}" and not parts[-1].endswith(" -")
        glued = hyphen or UNSPACED.match(end) or UNSPACED.match(line)
        parts += [line] if glued else [" ", line]
    return " ".join(printed_lines("".join(parts)))


def printed_width(text: str) -> int:
    """In Latin letters. A Chinese character is as wide as two."""
    return len(text) + len(UNSPACED.findall(text))


def full_line(lines: list[str]) -> int:
    """The tokens in a line that reaches the margin."""
    widths = sorted(map(estimate_tokens, lines))
    return widths[len(widths) * 3 // 4] if widths else 0


def paragraphs(lines: list[str], usual_line: int) -> Iterator[str]:
    """Join the lines of prose into paragraphs.

    Lines that end in figures, but form no columns, stay apart under the line that heads them.
    """
    full = full_line(lines) if len(lines) > _FEW_LINES else max(usual_line, full_line(lines))
    runs = [(is_row, list(run)) for is_row, run in groupby(lines, key=_is_row)]
    prose: list[str] = []
    for is_row, run in runs:
        if not is_row or len(run) < 3:
            prose += run
            continue
        if sum(word.isdecimal() and len(word) == 4 for word in run[0].split()) > 1:
            header = run.pop(0)  # Years name the columns.
        elif prose and estimate_tokens(prose[-1]) <= MAX_LEAD_TOKENS:
            header = "" if _SENTENCE_END.search(prose[-1]) else prose.pop()
        else:
            header = ""
        yield from _unwrapped(prose, full)
        yield from map(joined, gather(TableRow(0, row, header) for row in run))
        prose = []
    yield from _unwrapped(prose, full)


def _unwrapped(lines: list[str], full: int) -> Iterator[str]:
    paragraph: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        paragraph.append(line)
        short = estimate_tokens(line) < _SHORT * full and not following[:1].islower()
        rows = _is_row(line) and _is_row(following)
        page_number = line.isdecimal() and line is lines[0]
        if short or rows or page_number or not following or _ITEM.match(following):
            yield join_lines(paragraph)
            paragraph = []


def _is_row(line: str) -> bool:
    words = [word for word in line.split() if word not in "$€£¥%"]
    return len(words) > 1 and all(is_figure(word) or word in "—–-" for word in words[-2:])


def is_wrapped_figure(lines: list[str]) -> bool:
    """Whether the lines are the pieces of one figure that was too long for its cell."""
    return bool(re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", "".join(lines)))
