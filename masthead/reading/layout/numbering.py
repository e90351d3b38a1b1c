"""The numbers of list items and clauses, which programs work out and do not store."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_CHINESE = " 一二三四五六七八九"
_PLACE = re.compile(r"%([1-9])")


class ListLevel(NamedTuple):
    label: str  # Such as "%1.%2)", with the counts of the first and second levels.
    sample: str = "1"  # How one is written: 1, 01, a, A, i, I, 一 or ①.
    start: int = 1


BULLET = ListLevel("-")


class ListCounter:
    """Counts the items of one list."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def restart(self, depth: int, at: int) -> None:
        self._counts[depth] = at - 1

    def leave(self, depth: int) -> None:
        """Restart the count of this level, and of all deeper ones."""
        self._counts = {at: count for at, count in self._counts.items() if at < depth}

    def next(self, levels: Sequence[ListLevel], depth: int) -> str:
        """The label of one more item, with a space after it. The top level's depth is 0."""
        if not 0 <= depth < len(levels):
            return ""
        self.leave(depth + 1)
        for above in range(depth):
            self._counts.setdefault(above, levels[above].start)
        self._counts[depth] = self._counts.get(depth, levels[depth].start - 1) + 1

        def count(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            return numeral(self._counts[at], levels[at].sample) if at <= depth else ""

        label = _PLACE.sub(count, levels[depth].label).strip()
        return f"{label} " if label else ""


def numeral(number: int, sample: str) -> str:
    if sample in ("a", "A") and 0 < number < 800:
        return chr(ord(sample) + (number - 1) % 26) * ((number + 25) // 26)
    if sample in ("i", "I") and 0 < number < 4000:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
        return text.upper() if sample == "I" else text
    if sample == "一" and 0 < number < 100:
        tens, ones = divmod(number, 10)
        return (_CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[ones]).strip()
    if sample == "①" and 0 < number <= 20:
        return chr(ord(sample) + number - 1)
    return f"{number:02}" if sample == "01" else str(number)
