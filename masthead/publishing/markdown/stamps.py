"""The comment that ends report.md. It says what the file was made from, for when it comes back."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from masthead.models.report import ReportFacts
from masthead.text import CJK, digest

STAMP = re.compile(
    r"<!--\s+masthead\s+report=(\w+)\s+version=(\d{1,9})\s+edition=(full|brief)"
    r"\s+style=([\w-]+)\s+parts=([\w,]*)\s+-->"
)
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_NUMBERING = re.compile(r"^[ \t>]*\d{1,9}[.)](?=\s)", re.MULTILINE)


class Stamp(NamedTuple):
    report: str
    version: int
    edition: str
    style: str
    parts: tuple[str, ...]  # A checksum of the words of each generated part.


def stamp(report: ReportFacts, generated: Iterable[str]) -> str:
    parts = ",".join(dict.fromkeys(map(checksum, generated)))
    return (
        f"<!-- masthead report={name_of(report)} version={report.version} "
        f"edition={report.edition} style={report.style} parts={parts} -->"
    )


def stamp_in(markdown: str) -> Stamp | None:
    found = STAMP.search(markdown)
    return found and Stamp(found[1], int(found[2]), found[3], found[4], (*found[5].split(","),))


def name_of(report: ReportFacts) -> str:
    """The same for all versions of a run's report. It does not give away the question."""
    return digest(report.run_id, report.question, length=8)


def checksum(markdown: str) -> str:
    return digest(*words_in(markdown), length=5)


def words_in(markdown: str) -> list[str]:
    """What stays the same when an editor wraps the lines, renumbers a list or aligns a table."""
    return _WORD.findall(_NUMBERING.sub("", markdown))
