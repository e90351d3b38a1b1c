"""Follows each claim to its passages and sources, and numbers the sources by first use."""

import re
from collections.abc import Sequence
from dataclasses import replace

from masthead.models.claims import Claim
from masthead.models.report import Report
from masthead.models.tree import Marker, Text
from masthead.publishing.document.carrying import supporting_words
from masthead.publishing.document.references import AUTHOR_FIRST, format_references
from masthead.publishing.elements import Block, Citation, Inline, Reference, Support, lines
from masthead.publishing.labels import label
from masthead.text import digest

ANALYSIS_MARK = "◊"
ABOUT = "e-about"
# Anchors come from ids rather than numbers, so an edited file's links outlive a renumbering.
EVIDENCE_LINK = re.compile(rf"#(?:{ABOUT}|e-[0-9a-f]{{8}})")
_PAGE = re.compile(r"(page|slide)s? (\d{1,6})(?:[-–](\d{1,6}))?(?:,|$)")
# The rows of a query are located in its result, and their first line says where the table was.
_PAGE_OF_TABLE = re.compile(r"From a table of [^(\n]*, (page|slide)s? (\d{1,6})(?:-(\d{1,6}))?\b")
_FINAL_STOP = re.compile(r"[.。]$")


def anchor_of(identifier: str) -> str:
    return f"e-{digest(identifier, length=8)}"


def source_count(claim: Claim, supports: Sequence[Support], language: str) -> str:
    if claim.independent_sources > 1:
        return label("several_sources", language).format(claim.independent_sources)
    # None of them carries the whole of it.
    origins = {s.reference.source.url or s.reference.source.file for s in supports}
    is_joint = len(origins) > 1 and (claim.derivation or not claim.independent_sources)
    return label("joint_sources" if is_joint else "one_source", language)


def citations_in(block: Block) -> list[Citation]:
    return [run for runs in lines([block]) for run in runs if isinstance(run, Citation)]


def position_of(support: Support) -> int:
    """Its page, slide or first row, or else 0."""
    found = re.match(r"(?:page|slide|row)s? (\d{1,9})", support.passage.locator)
    return int(found[1]) if found else 0


def _pages_of(support: Support) -> re.Match[str] | None:
    source, passage = support.reference.source, support.passage
    if source.kind == "query" and passage.text.count("From a table of") == 1:
        return _PAGE_OF_TABLE.match(passage.text)
    return _PAGE.match(passage.locator)


def pinpoint(supports: Sequence[Support], language: str) -> str:
    """Where in one source: ", p. 7" or ", pp. 3–5, 9, OCR". Empty for a source without pages."""
    found = [page for support in supports if (page := _pages_of(support))]
    runs: list[list[int]] = []
    for first, last in sorted((int(page[2]), int(page[3] or page[2])) for page in found):
        if runs and first <= runs[-1][1] + 1:
            runs[-1][1] = max(runs[-1][1], last)
        else:
            runs.append([first, last])
    parts = []
    if runs:
        numbers = label("listing", language).join(f"{a}–{b}" if a < b else str(a) for a, b in runs)
        parts.append(label(found[0][1] + "s" * (not numbers.isdigit()), language).format(numbers))
    if any(support.passage.ocr for support in supports):
        parts.append("OCR")
    return "".join(f", {part}" for part in parts)


class Citations:
    """The citations of the claims that the text marks, in the order in which it marks them."""

    def __init__(self, report: Report, style: str, order: list[str]) -> None:
        self._language = report.language
        self._is_brief = report.edition == "brief"
        self._author_first = style in AUTHOR_FIRST
        self._passages = {passage.id: passage for passage in report.passages}
        self._sources = {source.id: source for source in report.sources}
        self._references: dict[str, Reference] = {}
        claims = {claim.id: claim for claim in report.claims}
        found = [
            (claims[id], self._supports(claims[id])) for id in dict.fromkeys(order) if id in claims
        ]
        self.references = list(self._references.values())
        if self.references:
            format_references(self.references, style, report.language)
        self.by_claim = {claim.id: self._citation(claim, supports) for claim, supports in found}

    def place(self, runs: list[Inline]) -> None:
        """Put citations in the place of their claims' markers."""
        placed: list[Inline] = []
        for run in runs:
            citation = self.by_claim.get(run.label) if isinstance(run, Marker) else None
            last = placed[-1] if placed else None
            if citation and isinstance(last, Text) and not last.code:
                text = last.text.rstrip(" ")
                stop = _FINAL_STOP.search(text) if self._author_first and citation.labels else None
                placed[-1] = replace(last, text=text[:-1] if stop else text)
                # "(Doe, 2024)" belongs inside its sentence.
                placed += [citation, Text(stop[0])] if stop else [citation]
            else:
                placed.append(citation or run)
        runs[:] = placed

    def labels(self, supports: tuple[Support, ...]) -> tuple[Text, ...]:
        """One label for each source, linked to the first of its passages."""
        first = {support.reference.number: support for support in reversed(supports)}
        ordered = [first[number] for number in sorted(first)]
        places = {
            number: pinpoint([s for s in supports if s.reference.number == number], self._language)
            for number in first
        }
        if not self._author_first:
            return tuple(
                Text(f"[{number}{places[number]}]", link=f"#{first[number].anchor}")
                for number in sorted(first)
            )
        opening, closing = label("brackets", self._language).split("{}")
        return tuple(
            Text(
                ("; " if index else opening)
                + support.reference.cited_as
                + places[support.reference.number]
                + (closing if support is ordered[-1] else ""),
                link=f"#{support.anchor}",
            )
            for index, support in enumerate(ordered)
        )

    def _supports(self, claim: Claim) -> tuple[Support, ...]:
        supports = []
        for passage in filter(None, map(self._passages.get, dict.fromkeys(claim.passages))):
            if source := self._sources.get(passage.source):
                numbered = Reference(len(self._references) + 1, source)
                reference = self._references.setdefault(source.id, numbered)
                is_checked = claim.status != "unchecked"
                words = supporting_words(claim, passage.text) if is_checked else ()
                # The brief edition prints no passage, so its citations lead to the references.
                anchor = anchor_of(source.id if self._is_brief else passage.id)
                supports.append(Support(reference, passage, anchor, words))
        quote = claim.quote.strip()
        return tuple(sorted(supports, key=lambda support: quote not in support.passage.text))

    def _citation(self, claim: Claim, supports: tuple[Support, ...]) -> Citation:
        language = self._language
        # A claim whose passages are not in the file cannot be shown as supported.
        if not supports and claim.status != "analysis":
            claim = claim.but(status="unchecked")
        count = source_count(claim, supports, language)
        if claim.status == "supported":
            tags, verdict = [], label("supported_by", language).format(count)
        else:
            tags = [ANALYSIS_MARK if claim.status == "analysis" else label(claim.status, language)]
            verdict = label(f"{claim.status}_note", language)
        if claim.key_finding and supports and claim.status not in ("unchecked", "analysis"):
            tags.append(count)
        first = supports[0].anchor if supports and claim.status != "analysis" else ABOUT
        target = anchor_of(claim.id) if claim.derivation and not self._is_brief else first
        tag = Text(" · ".join(tags), link=f"#{target}") if tags else None
        return Citation(claim, supports, self.labels(supports), tag, verdict)
