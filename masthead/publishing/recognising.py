"""Tells the files that Masthead wrote from the user's own."""

import re
from collections.abc import Iterable
from pathlib import Path

# Each stands near the start of its file, though the HTML's may follow its styles and fonts.
_MARKS = {
    ".json": (re.compile(rb'\A\s*\{\s*"format": ?1,\s*"run_id":'), 100),
    ".md": (re.compile(rb"^<!-- masthead:[\w-]+ -->\r?$", re.MULTILINE), 8_000),
    ".html": (re.compile(rb'<meta name="generator" content="Masthead">'), 4_000_000),
}


def written_by_masthead(folder: Path, names: Iterable[str]) -> set[str]:
    """Formats are written side by side, so one with a mark gives away those that share its stem."""
    paths = [folder / name for name in names]
    stems = {path.stem for path in paths if _is_marked(path)}
    return {path.name for path in paths if path.stem in stems}


def _is_marked(path: Path) -> bool:
    if path.suffix not in _MARKS:
        return False
    mark, reach = _MARKS[path.suffix]
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return False
        with path.open("rb") as file:
            return bool(mark.search(file.read(reach)))
    except OSError:
        return False
