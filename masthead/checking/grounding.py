"""The parts of a text that code can look for in a source: figures, quotations and addresses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from masthead.checking.figures.matching import missing
from masthead.checking.figures.quantities import Figure, read_figures
from masthead.checking.quotations import Quotation, has_address, locate, read_quotations
from masthead.drafts.inline import ADDRESS
from masthead.numbers import decimal_mark
from masthead.wording import plain

_FILE_NAME = re.compile(
    r"(?ai)\b[\w-]{1,200}\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|csv|txt|md|rtf|eml)\b"
)


@dataclass(frozen=True)
class Particulars:
    text: str
    figures: Sequence[Figure]
    quotations: Sequence[Quotation]
    addresses: Sequence[Quotation]

    @classmethod
    def of(cls, text: str, mark: str = "", files: Iterable[str] = ()) -> Self:
        """Digits in an address or a file's name are no figures. `files` are known names."""
        addresses = [Quotation(*found.span(), found[0]) for found in ADDRESS.finditer(text)]
        prose = text
        for name in sorted(files, key=len, reverse=True):
            if name in prose and re.search(r"[^\W\d]", name):
                prose = prose.replace(name, " " * len(name))
        for pattern in (ADDRESS, _FILE_NAME):
            prose = pattern.sub(lambda found: " " * len(found[0]), prose)
        return cls(
            text, read_figures(prose, decimal_mark(prose) or mark), read_quotations(text), addresses
        )

    def __len__(self) -> int:
        return len(self.figures) + len(self.quotations) + len(self.addresses)

    def absent_from(self, texts: Sequence[str]) -> Self:
        """Those that none of the texts carries."""
        return replace(
            self,
            figures=missing(self.figures, self.text, texts),
            quotations=[q for q in self.quotations if not any(locate(q.words, t) for t in texts)],
            addresses=[
                a for a in self.addresses if not any(has_address(a.words, t) for t in texts)
            ],
        )

    def without_small_counts(self) -> Self:
        """Drops counts in words, as in "three risks", where a writer counts its own points."""
        kept = [f for f in self.figures if not f.is_small_count or f.text[-1].isdigit()]
        return replace(self, figures=kept)


def is_grounded(text: str, known: Iterable[str]) -> bool:
    """Whether each figure, quotation and address of the text occurs in one of the known texts."""
    return not _ungrounded(plain(text), list(known))


def scrub(text: str, known: Iterable[str]) -> str:
    """The text, with "…" for each figure, quotation or address that no known text has."""
    texts = list(known)
    if not _ungrounded(plain(text), texts):
        return text
    text = plain(text)
    # Masking one thing can change how its neighbour reads, as at the ends of a range.
    while absent := _ungrounded(text, texts):
        spans = [(each.start, each.end) for each in absent.figures]
        spans += [(each.start, each.end) for each in (*absent.quotations, *absent.addresses)]
        pieces, position = [], 0
        for start, end in sorted(spans):
            if start >= position:
                pieces += [text[position:start], "…"]
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text


def _ungrounded(text: str, texts: Sequence[str]) -> Particulars:
    return Particulars.of(text).without_small_counts().absent_from(texts)
