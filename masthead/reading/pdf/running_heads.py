"""Recognises the heads and feet that are printed on page after page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from masthead.reading.pdf.layout import PrintedPage
from masthead.reading.pdf.tables.values import UNIT, is_period

_MARGIN_LINES = 2
_SHARE_OF_PAGES = 0.4
_NUMBER = re.compile(r"(?<!\d)\d{1,6}(?!\d)")


class RunningHeads:
    """Lines at the margins of many pages that differ at most in their page number."""

    def __init__(self, pages: Sequence[PrintedPage]) -> None:
        seen: dict[str, set[int]] = defaultdict(set)
        for page in pages:
            lines = page.lines
            for line in lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:]:
                for pattern in _patterns(line, page):
                    seen[pattern].add(page.frame.page)
        least = max(2, _SHARE_OF_PAGES * len(pages))
        self._first_pages = {key: min(on) for key, on in seen.items() if len(on) >= least}

    def without(self, lines: list[str], page: PrintedPage) -> list[str]:
        """Those of a page's lines that are no head or foot."""
        return [line for line in lines if self._first_page(line, page) is None]

    def new(self, lines: list[str], page: PrintedPage) -> list[str]:
        """Like `without`, but it keeps a head that may be a table's title or unit.

        That is one that is printed here for the first time, or that stands with a unit.
        """
        if any(UNIT.search(line) and self._first_page(line, page) for line in lines):
            return lines
        firsts = ((line, self._first_page(line, page)) for line in lines)
        number = page.frame.page
        return [line for line, on in firsts if not on or (on == number and not line.isdecimal())]

    def _first_page(self, line: str, page: PrintedPage) -> int | None:
        return next(filter(None, map(self._first_pages.get, _patterns(line, page))), None)


def _patterns(line: str, page: PrintedPage) -> Iterator[str]:
    """The line, and the line with each number in turn counted from the number of its page."""
    yield line
    for found in _NUMBER.finditer(line):
        if not is_period(found[0]):
            offset = int(found[0]) - page.frame.page
            yield f"{line[: found.start()]}\n{offset}\n{line[found.end() :]}"
