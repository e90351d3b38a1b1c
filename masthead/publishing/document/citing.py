"""Follows each claim to its passages and sources, and numbers the sources by first use."""

import re
from collections.abc import Sequence
from dataclasses import replace

from masthead.models.claims import Claim, Derivation
from masthead.models.evidence import Passage
from masthead.models.originals import place_of_table
from masthead.models.report import Report
from masthead.models.tree import Marker, Text
from masthead.publishing.document.carrying import closest_words, pointed_words
from masthead.publishing.document.references import AUTHOR_FIRST, format_references
from masthead.publishing.elements import Block, Citation, Inline, Reference, Span, Support, lines
from masthead.publishing.labels import label
from masthead.text import digest

# The commonest tags are symbols, which the legend explains, so that they do not crowd the text.
SYMBOLS = {"derived": "†", "analysis": "◊"}
ASSUMPTIONS = "e-assumed"
ABOUT = "e-about"
# Anchors come from ids rather than numbers, so an edited file's links outlive a renumbering.
EVIDENCE_LINK = re.compile(rf"#(?:{ABOUT}|{ASSUMPTIONS}|e-[0-9a-f]{{8}})")
_PAGE = re.compile(r"(page|slide)s? (\d{1,6})(?:[-–](\d{1,6}))?(?:,|$)")
_FINAL_STOP = re.compile(r"[.。]$")


def anchor_of(identifier: str) -> str:
    return f"e-{digest(identifier, length=8)}"


def calculation_key(derivation: Derivation) -> str:
    """The same for a calculation wherever it is repeated, however it is spaced."""
    return re.sub(r"[\s,]", "", derivation.shown)


def citations_in(block: Block) -> list[Citation]:
    return [run for runs in lines([block]) for run in runs if isinstance(run, Citation)]


def position_of(support: Support) -> int:
    """Its page, slide or first row, or else 0."""
    found = re.match(r"(?:page|slide|row)s? (\d{1,9})", support.passage.locator)
    return int(found[1]) if found else 0


def _pages_of(support: Support) -> re.Match[str] | None:
    source, passage = support.reference.source, support.passage
    if support.reference.has_one_page:
        return None
    if source.kind == "query":  # Its locator counts the rows of its result.
        return place_of_table(passage)
    return _PAGE.match(passage.locator)


def pinpoint(supports: Sequence[Support], language: str, *, pages: bool = True) -> str:
    """Where in one source: ", p. 7" or ", pp. 3–5, 9, OCR". Empty for a source without pages."""
    found = [page for support in supports if pages and (page := _pages_of(support))]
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
        self._lacks_evidence = not report.prints_evidence
        self._author_first = style in AUTHOR_FIRST
        self._passages = {passage.id: passage for passage in report.passages}
        self._sources = {source.id: source for source in report.sources}
        self._references: dict[str, Reference] = {}
        self._one_page = set(report.one_page_sources)
        # A memo or a brief prints no passage, so it needs every page number.
        roles = enumerate(section.role for section in report.sections)
        self._openings = {
            n for n, role in roles if role == "introduction" and not self._lacks_evidence
        }
        self._worked_in: dict[str, str] = {}  # The first claim with each calculation.
        claims = {claim.id: claim for claim in report.claims}
        self._has_pointers = any(claim.spans for claim in claims.values())
        found = [
            (claims[id], self._supports(claims[id])) for id in dict.fromkeys(order) if id in claims
        ]
        self.references = list(self._references.values())
        if self.references:
            format_references(
                self.references, style, report.language, is_short=report.shape == "memo"
            )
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

    def labels(self, supports: tuple[Support, ...], *, pages: bool = True) -> tuple[Text, ...]:
        """One label for each source, linked to the first of its passages."""
        first = {support.reference.number: support for support in reversed(supports)}
        ordered = [first[number] for number in sorted(first)]
        places = {
            number: pinpoint(
                [s for s in supports if s.reference.number == number], self._language, pages=pages
            )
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
                numbered = Reference(len(self._references) + 1, source, source.id in self._one_page)
                reference = self._references.setdefault(source.id, numbered)
                words = self._words(claim, passage)
                supports.append(Support(reference, passage, anchor_of(passage.id), words))
        quote = claim.quote.strip()
        return tuple(sorted(supports, key=lambda s: (not s.words, quote not in s.passage.text)))

    def _words(self, claim: Claim, passage: Passage) -> tuple[Span, ...]:
        if claim.status in ("unchecked", "unsupported"):
            return ()
        return (
            pointed_words(claim, passage)
            if self._has_pointers
            else closest_words(claim, passage.text)
        )

    def _citation(self, claim: Claim, supports: tuple[Support, ...]) -> Citation:
        language = self._language
        # A claim whose passages are not in the file cannot be shown as supported.
        if not supports and claim.status not in ("analysis", "assumed", "unsupported"):
            claim = claim.but(status="unchecked")
        verdict, tags = label(f"{claim.status}_note", language), []
        if claim.status != "supported":
            tags.append(SYMBOLS.get(claim.status) or label(claim.status, language))
        elif claim.confirmed_sources > 1:
            count = label("several_sources", language).format(claim.confirmed_sources)
            verdict = label("supported_by", language).format(count)
            tags += [count] * claim.key_finding
        if claim.problem:
            verdict += label("stop", language) + " " + claim.problem
        if claim.evidence_changed:
            tags = [label("comma", language).join([*tags, label("evidence_changed", language)])]
        target = self._explanation(claim, supports)
        tag = Text(tags[0], link=f"#{target}") if tags else None
        # The opening sums up many sources, and all their pages would crowd it.
        is_crowded = (
            claim.section in self._openings and len({s.reference.number for s in supports}) > 1
        )
        return Citation(claim, supports, self.labels(supports, pages=not is_crowded), tag, verdict)

    def _explanation(self, claim: Claim, supports: tuple[Support, ...]) -> str:
        """The anchor that a claim's tag leads to."""
        if claim.derivation and not self._lacks_evidence:
            firsts = [
                self._worked_in.setdefault(calculation_key(d), claim.id) for d in claim.derivations
            ]
            return anchor_of(firsts[0])
        if claim.status == "assumed":
            return ASSUMPTIONS
        return supports[0].anchor if supports and claim.status != "analysis" else ABOUT
