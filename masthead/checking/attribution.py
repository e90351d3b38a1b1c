"""Which of the passages shown to a writer carry one of its claims."""

import re
from collections.abc import Iterable, Mapping, Sequence

from masthead.checking.figures.matching import with_implied
from masthead.checking.grounding import Particulars
from masthead.checking.support import Overlap, overlap, vocabulary
from masthead.drafts.blocks import cells
from masthead.models.evidence import Excerpt
from masthead.text import is_mostly_cjk
from masthead.wording import is_negated, names, plain, trend

Evidence = Mapping[str, Excerpt]

# Shares of a claim's terms that stand close together in a passage.
CLEAR = 0.6  # Enough to cite a passage that the writer did not.
LOW = 0.4  # Below this, the Fact Checker must show a quote.
_PART = 0.25
_PLACE = re.compile(r"(?i)(?:\b(?:pp?\.|pages?|slides?|rows?|lines?|sheet|table)|第) ?\d[\d–-]*")


def texts_of(excerpts: Iterable[Excerpt]) -> list[str]:
    """All that a writer saw of some passages: their text, and their sources' titles and dates."""
    return [text for each in excerpts for text in (each.passage.text, _caption(each)) if text]


def _caption(excerpt: Excerpt) -> str:
    source = excerpt.source
    host = re.sub(r"^\w+://|[:/].*|\d", "", source.url)
    heading = _PLACE.sub("", excerpt.passage.locator)
    return "\n\n".join(
        (source.title, source.publisher, (source.published or "")[:10], host, heading)
    )


def particulars_of(markdown: str, header: str = "") -> Particulars:
    """A row's cells are read in the units that their columns name."""
    found = Particulars.of(plain(markdown))
    if not header:
        return found
    columns = cells(plain(header))
    figures = [
        widened
        for figure in found.figures
        for column in columns[found.text.count("|", 1, figure.start) :][:1] or [""]
        for widened in with_implied([figure], f"| {column}")
    ]
    return Particulars(found.text, figures, found.quotations, found.addresses)


class Attribution:
    """One claim, held against passages."""

    def __init__(self, particulars: Particulars) -> None:
        self.particulars = particulars
        self._text = particulars.text
        self._terms = vocabulary(self._text)
        self._overlaps: dict[str, Overlap] = {}

    def overlap(self, excerpt: Excerpt) -> Overlap:
        passage = excerpt.passage
        if passage.id not in self._overlaps:
            self._overlaps[passage.id] = overlap(self._text, passage.text)
        return self._overlaps[passage.id]

    def closest(self, excerpts: Sequence[Excerpt]) -> Excerpt:
        return max(excerpts, key=lambda excerpt: self.overlap(excerpt).share)

    def absent_from(self, excerpts: Iterable[Excerpt]) -> Particulars:
        return self.particulars.absent_from(texts_of(excerpts))

    def share_in(self, excerpts: Iterable[Excerpt]) -> float:
        return len(self._terms_in(excerpts)) / max(1, len(self._terms))

    def is_carried_by(self, excerpt: Excerpt) -> bool:
        """Whether the passage alone has the claim's words, names and particulars."""
        held = vocabulary(excerpt.passage.text)
        if len(self._terms & held) < max(2, CLEAR * len(self._terms)):
            return False
        if names(self._text) - held - vocabulary(_caption(excerpt)):
            return self.overlap(excerpt).share >= 0.8 and not self.absent_from([excerpt])
        return self.overlap(excerpt).share >= CLEAR and not self.absent_from([excerpt])

    def is_confirmed_by(self, excerpt: Excerpt) -> bool:
        """A stricter test, for a passage that no model will be asked about."""
        if not self.is_carried_by(excerpt):
            return False
        share, quote = self.overlap(excerpt)
        return (
            share >= 0.75
            and not names(self._text) - vocabulary(excerpt.passage.text)
            and not self.particulars.absent_from([quote, _caption(excerpt)])
            and is_negated(quote) == is_negated(self._text)
            and trend(quote) * trend(self._text) >= 0
        )

    def choose(self, cited: list[Excerpt], shown: Sequence[Excerpt]) -> list[Excerpt]:
        """The passages to cite. Choosing again from the result changes nothing."""
        carriers = [excerpt for excerpt in cited if self.is_carried_by(excerpt)]
        if not carriers:
            if cited and not self.absent_from(cited) and self.share_in(cited) >= CLEAR:
                return cited
            carriers = [excerpt for excerpt in shown if self.is_carried_by(excerpt)]
        if carriers:
            best = self.closest(carriers)
            kept = [each for each in cited if each is best or self._adds_to(best, each)]
            return kept if best in kept else [best, *kept]
        if cited and not self.absent_from(cited):
            return cited
        return self._pieced_together(cited, shown) or self._translated_from(shown) or cited

    def _terms_in(self, excerpts: Iterable[Excerpt]) -> frozenset[str]:
        quotes = (vocabulary(self.overlap(excerpt).quote) for excerpt in excerpts)
        return self._terms & frozenset().union(*quotes)

    def _adds_to(self, best: Excerpt, other: Excerpt) -> bool:
        if self._is_foreign(other):
            return not self.absent_from([other])
        new_terms = self._terms_in([other]) - self._terms_in([best])
        return self.overlap(other).share >= LOW or len(new_terms) >= max(2, len(self._terms) / 8)

    def _is_foreign(self, excerpt: Excerpt) -> bool:
        return is_mostly_cjk(excerpt.passage.text[:300]) != is_mostly_cjk(self._text)

    def _pieced_together(self, cited: list[Excerpt], shown: Sequence[Excerpt]) -> list[Excerpt]:
        """A sentence that joins two passages, and cites one or neither."""
        chosen = [each for each in cited if self.overlap(each).share >= _PART]
        for _ in range(2):
            absent, covered = self.absent_from(chosen), self._terms_in(chosen)
            # A figure counts only where it stands among the claim's words, not just anywhere.
            helpful = [
                each
                for each in shown
                if len(self._terms & vocabulary(each.passage.text) - covered) > 2
                and self.overlap(each).share >= _PART
                and len(self._terms_in([each]) - covered) > 2
                and (
                    not absent or len(absent.absent_from([self.overlap(each).quote])) < len(absent)
                )
            ]
            if not helpful:
                return []
            chosen.append(max(helpful, key=lambda each: len(self._terms_in([each]) - covered)))
            if not self.absent_from(chosen) and self.share_in(chosen) >= 0.75:
                return chosen
        return []

    def _translated_from(self, shown: Sequence[Excerpt]) -> list[Excerpt]:
        """Between languages only figures can tell: several, all in one passage and no other."""
        figures = [f for f in self.particulars.figures if f.required and not f.is_small_count]
        if len(figures) < 2:
            return []
        found = [each for each in shown if self._is_foreign(each) and not self.absent_from([each])]
        return found if len(found) == 1 else []
