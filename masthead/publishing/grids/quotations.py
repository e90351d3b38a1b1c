"""Follows a cell's findings to their passages, and to the words in them."""

from collections.abc import Iterable
from dataclasses import dataclass

from masthead.models.claims import Span
from masthead.models.evidence import Passage, Source
from masthead.models.grid import Cell, Finding
from masthead.publishing.document.references import name_of
from masthead.publishing.labels import label, locator_in


@dataclass(frozen=True)
class Quotation:
    finding: Finding
    source: Source | None  # None if it has been deleted.
    passages: tuple[Passage, ...]

    @property
    def spans(self) -> tuple[Span, ...]:
        """Where its words stand. They may run on from one passage into the next."""
        quote, last = self.finding.quote, len(self.passages) - 1
        places = (
            (each.id, _place(quote, each.text, runs_in=n > 0, runs_out=n < last))
            for n, each in enumerate(self.passages)
        )
        return tuple(Span(passage=key, start=a, end=b) for key, (a, b) in places if a < b)

    @property
    def name(self) -> str:
        return name_of(self.source) if self.source else ""

    @property
    def address(self) -> str:
        return self.source.url or self.source.file if self.source else ""

    def place(self, language: str) -> str:
        is_scanned = any(passage.ocr for passage in self.passages)
        scanned = label("brackets", language).format("OCR") * is_scanned
        return (locator_in(self.finding.locator, language) + scanned).strip()

    def credit(self, language: str) -> str:
        return label("comma", language).join(filter(None, [self.address, self.place(language)]))


class Quotations:
    def __init__(self, passages: Iterable[Passage], sources: Iterable[Source]) -> None:
        self._passages = {passage.id: passage for passage in passages}
        self._sources = {source.id: source for source in sources}

    def of(self, cell: Cell) -> list[Quotation]:
        return [
            Quotation(
                finding,
                self._sources.get(finding.source),
                tuple(self._passages[key] for key in finding.passages if key in self._passages),
            )
            for finding in cell.findings
        ]


def _place(quote: str, text: str, *, runs_in: bool, runs_out: bool) -> tuple[int, int]:
    if (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    starts = (n for n in range(len(text)) if quote.startswith(text[n:]))
    ends = (n for n in range(len(text), 0, -1) if quote.endswith(text[:n]))
    return 0 if runs_in else next(starts, len(text)), len(text) if runs_out else next(ends, 0)
