"""Names for tables and columns in SQL."""

import re
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache

REPORT_GRID = "report_grid"  # The grid that a report ordered, as its own Researcher knows it.
_LONGEST_NAME = 60
_WORDS_FOR_SIGNS = {"%": " pct ", "#": " no ", "&": " and "}


def sql_name(text: str, before_digit: str) -> str:
    """Lower-case words joined by underscores, in any script. Empty if the text has none."""
    spelled = re.sub("[%#&]", lambda sign: _WORDS_FOR_SIGNS[sign[0]], text)
    composed = unicodedata.normalize("NFKC", spelled).lower()
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in composed)
    name = "_".join("".join(kept).split())[:_LONGEST_NAME].rstrip("_")
    reserved = name[:1].isdigit() or name.startswith("sqlite")
    return f"{before_digit}_{name}" if reserved else name


def unique(names: Iterable[str]) -> list[str]:
    """Make the names unique, by adding the next free number to each repeat."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            repeats[name] += 1
            candidate = f"{name}_{repeats[name] + 1}"
        taken[candidate] = None
    return list(taken)


@lru_cache(maxsize=20_000)
def quoted(name: str) -> str:
    """A name from `sql_name` as a query must write it: in quotation marks if SQLite reserves it."""
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            if trial.execute(f'SELECT {name} FROM (SELECT 7 AS "{name}")').fetchone() == (7,):
                return name
        except sqlite3.Error:
            pass
    return f'"{name}"'
