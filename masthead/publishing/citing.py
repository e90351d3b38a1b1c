"""Follows each claim to its passages and sources, and numbers the sources by first use."""

import re
from dataclasses import replace

from masthead.models.report import Claim, Report
from masthead.publishing.excerpts import supporting_words
from masthead.publishing.labels import label
from masthead.publishing.references import AUTHOR_FIRST, format_references
from masthead.publishing.tree import Citation, Inline, Marker, Reference, Support, Text
from masthead.text import digest

ANALYSIS_MARK = "◊"
ABOUT = "e-about"
# Anchors come from ids rather than numbers, so an edited file's links outlive a renumbering.
EVIDENCE_LINK = re.compile(rf"#(?:{ABOUT}|e-[0-9a-f]{{8}})")
_FINAL_STOP = re.compile(r"[.。]$")


def anchor_of(identifier: str) -> str:
    return f"e-{digest(identifier, length=8)}"


def source_count(claim: Claim, language: str) -> str:
    if claim.independent_sources > 1:
        return label("several_sources", language).format(claim.independent_sources)
    return label("one_source", language)


def arithmetic(claim: Claim) -> str:
    return f"{claim.derivation.expression} = {claim.derivation.result}" if claim.derivation else ""


class Citations:
    """The citations of the claims that the text marks, in the order in which it marks them."""

    def __init__(self, report: Report, style: str, order: list[str]) -> None:
        self._language = report.language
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
        if not self._author_first:
            return tuple(Text(f"[{s.reference.number}]", link=f"#{s.anchor}") for s in ordered)
        opening, closing = label("brackets", self._language).split("{}")
        return tuple(
            Text(
                ("; " if index else opening)
                + support.reference.cited_as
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
                words = supporting_words(claim, passage.text) if is_checked else None
                supports.append(Support(reference, passage, anchor_of(passage.id), words))
        quote = claim.quote.strip()
        return tuple(sorted(supports, key=lambda support: quote not in support.passage.text))

    def _citation(self, claim: Claim, supports: tuple[Support, ...]) -> Citation:
        language = self._language
        # A claim whose passages are not in the file cannot be shown as supported.
        if not supports and claim.status != "analysis":
            claim = claim.but(status="unchecked")
        count = source_count(claim, language)
        if claim.status == "supported":
            tags, verdict = [], label("supported_by", language).format(count)
        else:
            tags = [ANALYSIS_MARK if claim.status == "analysis" else label(claim.status, language)]
            verdict = label(f"{claim.status}_note", language)
        if claim.key_finding and supports and claim.status != "unchecked":
            tags.append(count)
        first = supports[0].anchor if supports and claim.status != "analysis" else ABOUT
        target = anchor_of(claim.id) if claim.derivation else first
        tag = Text(" · ".join(tags), link=f"#{target}") if tags else None
        return Citation(claim, supports, self.labels(supports), tag, verdict)
