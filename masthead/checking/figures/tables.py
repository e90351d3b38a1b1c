"""The scale and unit that a number takes from its cell, row, column, corner or caption."""

import math
import re
from functools import lru_cache

from masthead.checking.figures.numerals import CHINESE_SCALES
from masthead.checking.figures.quantities import Amount, Figure
from masthead.checking.figures.units import (
    BARE,
    CURRENCIES,
    CURRENCY_SIGNS,
    PERCENT,
    SCALE_LETTERS,
    SCALES,
    UNITS,
    Unit,
    any_of,
    units_named,
)
from masthead.wording import fold

_MONEY = any_of([*CURRENCY_SIGNS, "dollars", "euros"])
_NOTE = re.compile(
    rf"""(?:(?P<open>[(（\[_]|单位\ ?[:：])|\bin\ |[,:：/]|(?<![a-z\d])(?=[$€£¥']|000s|{_MONEY}))
    \ ?(?:in\ )?(?P<money>{_MONEY})?\ ?(?:in\ )?
    (?P<scale>(?:thousand|[mb]illion|trillion|[mbt]n)s?|'?000s?(?<!,000)|mm|[kmb]
        |[十百千]?[万亿]+|千(?![米克瓦]))?
    (?(scale)(?:\ of)?\ ?)(?P<unit>{any_of(UNITS)})?(?:(?<![a-z\d])|(?![a-z\d]))""",
    re.VERBOSE | re.IGNORECASE,
)
_RATE = re.compile(r"(?<![\d ]) ?%|(?<!\d )(?:per ?cent|pct)|百分比", re.IGNORECASE)
_RATE_LABEL = re.compile(r"%|share|rate|margin|growth|[率比]", re.IGNORECASE)
# A caption's "in millions" does not speak for these.
_UNSCALED = re.compile(r"\bper\b|\beps\b|price|number of|ratio|每|[人户]数|数量|单价", re.I)
_WALL = re.compile(r"[|\t]|; ")
# A table that was read as prose has only spaces between its numbers.
_OPENS_A_CELL = re.compile(r"(?:[|\t:;]|\d\)? ) *[($]* ?$")
_ENDS_A_CELL = re.compile(r"\)? *(?:$|[|\t;\n]|(?<= )[-($]*\d)")

Note = tuple[float, Unit, str]  # A scale and a unit, and the words that give them.


@lru_cache(maxsize=4096)
def notes_in(text: str) -> tuple[Note, ...]:
    """What a text says of bare numbers: "($m)", "in thousands of euros", 单位：万元."""
    notes: list[Note] = []
    for found in _NOTE.finditer(text := fold(text)):
        word, name = (found["scale"] or "").lower(), found["money"] or found["unit"] or ""
        if name and word in SCALE_LETTERS and units_named(whole := found["scale"] + name):
            word, name = "", whole  # "(mW)" and "(mg)" are units, and no millions.
        is_closed = found["open"] and not text[found.end() : found.end() + 1].strip(")）]/:;|,_\n ")
        if word in SCALE_LETTERS and not (name or (is_closed and word in "km")):
            continue
        if word or (name and is_closed and not re.match(r" ?\d", text[found.end() :][:2])):
            scale = SCALES.get(word.rstrip("s")) or SCALE_LETTERS.get(word) or 1e3 ** ("0" in word)
            scale *= math.prod(CHINESE_SCALES.get(character, 1) for character in word)
            said = found[0].removeprefix(found["open"] or "").strip(" ,:：/")
            notes += [(scale, unit, said) for unit in units_named(name) or (BARE,)]
            notes += [(1, unit, said) for unit in UNITS.get(word, ()) if not name]  # (m): metres.
    return tuple(dict.fromkeys(notes))


def in_their_table(figures: list[Figure], text: str, elsewhere: str | None) -> list[Figure]:
    """Adds to each number the readings that the nearest note on scale or unit gives it.

    `elsewhere` holds the notes in the rest of its source. It is None for a writer's own table,
    which must mean exactly what its headers say.
    """
    text = fold(text)
    lines = text.split("\n")
    corner = next((line.strip("| ").split("|")[0] for line in lines if "|" in line), "")
    caption = notes_in("\n".join([corner, *(line for line in lines if not _WALL.search(line))]))
    anywhere = () if elsewhere is None else notes_in(text)
    has_rates = elsewhere is not None and bool(_RATE.search(text))
    placed = []
    for figure in figures:
        if figure.amounts and figure.text[-1].isdigit() and not figure.name:
            before = _OPENS_A_CELL.search(text, max(0, figure.start - 5), figure.start)
            is_cell = bool(before or _ENDS_A_CELL.match(text, figure.end))
            labels = _labels(figure, text) if is_cell else ""
            # If all rows are on one line, the nearest label may belong to another row.
            own = notes_in(labels) if len(lines) > 1 else ()
            own = tuple(n for n in own if not figure.lead.units or _is_a_size(n))
            binding = own or (caption if is_cell and not _UNSCALED.search(labels) else ())
            far = notes_in(elsewhere or "") if is_cell or figure.lead.units else ()
            notes = binding or (*anywhere, *(() if any(n[0] > 1 for n in anywhere) else far))
            if figure.amounts[0].unit == BARE and (has_rates or _RATE_LABEL.search(labels)):
                notes = (*notes, (1, PERCENT, "%"))
            label = labels.partition("\n")[2]
            is_open = is_cell or any(map(_is_a_size, notes_in(elsewhere or "")))
            figure = _noted(figure._replace(label=label), notes, binding, is_open=is_open)
            if not own and len({words for scale, _, words in binding if scale == 1}) > 1:
                # The caption names the units of several columns. Any but a scale would be a guess.
                scales = (words for scale, _, words in binding if scale > 1)
                figure = figure._replace(note=next(scales, ""))
            if elsewhere is None and own and all(n[0] > 1 for n in own) and not figure.exact:
                figure = figure._replace(amounts=figure.amounts[1:], barred=frozenset())
        placed.append(figure)
    return placed


def _labels(figure: Figure, text: str) -> str:
    """Its row's first cell, its column's header, and the words before it in its own cell."""
    start, end = text.rfind("\n", 0, figure.start) + 1, f"{text}\n".find("\n", figure.end)
    cells = _WALL.split(text[start : figure.start].lstrip("| "))
    column = ""
    if walls := text.count("|", figure.end, end) + text.count("|", start, figure.start):
        above = text[:start].rpartition("\n\n")[2].split("\n")
        header = next((line for line in above if line.count("|") == walls), "|" * walls)
        column = header.split("|")[text.count("|", start, figure.start)]
    row = cells[0].rpartition(": ")[2] if len(cells) > 1 else ""
    return "\n".join((row, column, cells[-1][-80:]))


def _is_a_size(note: Note) -> bool:
    return note[0] > 1 or note[1].dimension in CURRENCIES


def _noted(
    figure: Figure, notes: tuple[Note, ...], binding: tuple[Note, ...], *, is_open: bool
) -> Figure:
    """`is_open`: the figure may have a scale that is not written beside it."""
    value, step, own = figure.amounts[0]
    read = [Amount(value * s, step * s, unit if own == BARE else own) for s, unit, _ in notes]
    barred = {unit.dimension for _, unit, _ in binding if unit != BARE}
    scales = [note for note in notes if note[0] > 1]
    if any(map(_is_a_size, binding)):
        barred |= CURRENCIES
    # Of "(litres)" and "($)" above one table, either may be another column's, so neither is shown.
    is_mixed = not scales and len({words for _, _, words in binding}) > 1
    shown = [] if is_mixed else binding[:1] or scales[::-1]
    return figure._replace(
        amounts=(*figure.amounts, *read),
        barred=frozenset(barred),
        note=" / ".join({scale: words for scale, _, words in shown}.values()),
        unplaced=is_open and not scales and not binding,
    )
