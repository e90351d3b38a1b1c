"""Formatting that changes what text says, turned into plain characters. All formats share it."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from masthead.reading.layout.symbols import as_drawn

Level = Literal["raised", "lowered", ""]
SCRIPTS: dict[str, Level] = {"superscript": "raised", "subscript": "lowered"}  # Office's names.

_FLAT = "0123456789+-−–()"
_SMALL = {
    "raised": str.maketrans(_FLAT, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾"),
    "lowered": str.maketrans(_FLAT, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎"),
}
_SIGNS = {"raised": "^", "lowered": "_"}
_WHOLE_NUMBERS = re.compile(r"[-+−–()0-9]+(?:, ?[0-9–-]+)*")
_CLEAR_AS_IT_IS = re.compile(
    r"st|nd|rd|th|er|re|ème|TM|SM|[\W⁰¹²³⁴-⁹₀-₉]+|\[[^\[\]]*\]", re.IGNORECASE
)
_SPACES = re.compile(" {2,}")


class Run(NamedTuple):
    """Some text in one format."""

    text: str
    level: Level = ""
    font: str = ""
    void: bool = False  # Struck out, deleted or hidden.


def typeset(runs: Iterable[Run]) -> str:
    text = ""
    for level, alike in groupby((r for r in runs if r.text and not r.void), lambda run: run.level):
        text += shifted("".join(as_drawn(run.text, run.font) for run in alike), level, text[-1:])
    return _SPACES.sub(" ", text)


def shifted(text: str, level: Level, before: str) -> str:
    """Raised or lowered text, written so that it cannot join the character `before` it."""
    core = text.strip()
    if not level or not core:
        return text
    if _WHOLE_NUMBERS.fullmatch(core):
        written = core.translate(_SMALL[level])
    elif core == "o" and level == "raised" and not before.isalpha():
        written = "°"
    elif not before.strip() or _CLEAR_AS_IT_IS.fullmatch(core):
        written = core
    else:
        written = _SIGNS[level] + (core if core.isalpha() else f"({core})")
    return text.replace(core, written)


def level_of(offset: float) -> Level:
    return "raised" if offset > 0 else "lowered" if offset < 0 else ""


def checkbox(ticked: bool) -> str:
    return "☒ " if ticked else "☐ "
