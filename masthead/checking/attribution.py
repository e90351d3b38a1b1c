"""Which of the passages shown to a writer carry one of its claims."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from masthead.checking.copies import independent_groups
from masthead.checking.figures.matching import Figures, figures_of, missing
from masthead.checking.figures.quantities import Figure
from masthead.checking.figures.tables import in_their_table, notes_in
from masthead.checking.grounding import Particulars
from masthead.checking.support import Overlap, overlap, vocabulary
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.wording import is_negated, names, plain, trend

Evidence = Mapping[str, Excerpt]

# Shares of a claim's terms that stand close together in a passage.
CLEAR = 0.6  # Enough to cite a passage that the writer did not.
LOW = 0.4  # Below this, the Fact Checker must show a quote.
_PART = 0.25
_PLACE = re.compile(r"(?i)(?:\b(?:pp?\.|pages?|slides?|rows?|lines?|sheet|table)|第) ?\d[\d–-]*")


def texts_of(excerpts: Iterable[Excerpt]) -> list[str]:
    """All that a writer saw of some passages: their text, and their sources' titles and dates."""
    return [text for each in excerpts for text in (each.passage.text, caption_of(each)) if text]


def caption_of(excerpt: Excerpt) -> str:
    source = excerpt.source
    host = re.sub(r"^\w+://|[:/].*|\d", "", source.url)
    heading = _PLACE.sub("", excerpt.passage.locator)
    return "\n\n".join(
        (source.title, source.publisher, (source.published or "")[:10], host, heading)
    )


class Grounds:
    """All that a draft may rest on: its passages, checked results, and the words of the brief."""

    def __init__(self, draft: Draft, evidence: Evidence) -> None:
        self.draft = draft
        self.shown = {name: evidence[name] for name in draft.evidence if name in evidence}
        self.results = [each for each in draft.results if self.shown.keys() >= set(each.passages)]
        self._notes: dict[str, str] = {}

    def figures(self, excerpt: Excerpt) -> Figures:
        """A table's scale may stand in another passage of its source."""
        source = excerpt.source.id
        if source not in self._notes:
            texts = texts_of(each for each in self.shown.values() if each.source.id == source)
            said = {f"({words})" for text in texts for _, _, words in notes_in(text)}
            self._notes[source] = " ".join(sorted(said))
        return figures_of(excerpt.passage.text, self._notes[source])

    def has(self, excerpt: Excerpt, figure: Figure, sentence: str) -> bool:
        held = self.figures(excerpt), figures_of(caption_of(excerpt))
        return any(each.find(figure, sentence) for each in held)


def particulars_of(markdown: str, above: str = "") -> Particulars:
    """A row's cells are read in the scale and unit that its label, header and caption name."""
    found = Particulars.of(plain(markdown))
    if not above:
        return found
    shift = len(above := f"{plain(above)}\n")
    moved = [f._replace(start=f.start + shift, end=f.end + shift) for f in found.figures]
    placed = in_their_table(moved, above + found.text, None)
    figures = [f._replace(start=f.start - shift, end=f.end - shift) for f in placed]
    return replace(found, figures=figures)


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
        if names(self._text) - held - vocabulary(caption_of(excerpt)):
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
            and not self.particulars.absent_from([quote, caption_of(excerpt)])
            and is_negated(quote) == is_negated(self._text)
            and trend(quote) * trend(self._text) >= 0
        )

    def witnesses(self, cited: Sequence[Excerpt]) -> int:
        """How many independent sources each carry all of it. Those that share it count as one."""
        whole, named = self.share_in(cited), names(self._text) & self._terms_in(cited)
        can_tell = whole >= LOW or any(figure.required for figure in self.particulars.figures)
        carrying = [
            group
            for group in independent_groups(cited)
            if can_tell and not self.absent_from(group) and named <= self._terms_in(group)
            if self.share_in(group) >= 0.75 * whole
        ]
        return len(carrying) or min(1, len(cited))

    def better_than(self, cited: Sequence[Excerpt], others: Sequence[Excerpt]) -> list[Excerpt]:
        """A passage to cite as well, if it clearly carries what the cited ones do not."""
        if self.share_in(cited) >= CLEAR or any(map(self.is_carried_by, cited)):
            return []
        carriers = [excerpt for excerpt in others if self.is_carried_by(excerpt)]
        return [self.closest(carriers)] if carriers else []

    def is_near(self, figure: Figure, excerpt: Excerpt) -> bool:
        """Whether the passage has this figure among the claim's own words."""
        share, quote = self.overlap(excerpt)
        shared = self._terms & vocabulary(quote) - vocabulary(figure.text)
        return share >= _PART and len(shared) > 1 and not missing([figure], self._text, [quote])

    def _terms_in(self, excerpts: Iterable[Excerpt]) -> frozenset[str]:
        quotes = (vocabulary(self.overlap(excerpt).quote) for excerpt in excerpts)
        return self._terms & frozenset().union(*quotes)
