"""What a draft may rest on: its passages, earlier results, assumptions and the user's brief."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

from masthead.checking.figures.arithmetic import Place
from masthead.checking.figures.matching import Figures, figures_of, significant_digits
from masthead.checking.figures.quantities import Figure
from masthead.checking.figures.tables import in_their_table, notes_in
from masthead.checking.grounding import Particulars
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.numbers import decimal_mark, decimal_mark_of_language
from masthead.text import count_words
from masthead.wording import plain

Evidence = Mapping[str, Excerpt]

_LOCATOR = re.compile(r"(?i)(?:\b(?:pp?\.|pages?|slides?|rows?|lines?|sheet|table)|第) ?\d[\d–-]*")
_TEX_NOISE = re.compile(r"[\^_]\{?\d\}?|\\[,;! ]|[{}]")
_LONGEST_CAPTION = 12


def texts_of(excerpts: Iterable[Excerpt]) -> list[str]:
    """All that a writer saw of some passages: their text, and their sources' titles and dates."""
    return [text for each in excerpts for text in (each.passage.text, caption_of(each)) if text]


def caption_of(excerpt: Excerpt) -> str:
    source = excerpt.source
    host = re.sub(r"^\w+://|[:/].*|\d", "", source.url)
    heading = _LOCATOR.sub("", excerpt.passage.locator)
    day = (source.published or "")[:10]
    return "\n\n".join((source.title, source.publisher, day, host, heading))


class Basis:
    def __init__(self, draft: Draft, evidence: Evidence) -> None:
        self.draft = draft
        self.shown = {name: evidence[name] for name in draft.evidence if name in evidence}
        self._conventions: dict[str, tuple[str, str]] = {}
        self._above = _above_tables(draft)
        files = {PurePath(each.source.file) for each in self.shown.values()}
        self._files = {name for file in files for name in (file.name, file.stem)}
        self.assumptions = [
            *(self._assumption(s) for s in draft.statements if s.assumption),
            *(
                Place(figures_of(plain(text)).figures, assumption=text)
                for text in draft.assumptions
            ),
        ]
        standing = {draft.brief, *(place.assumption for place in self.assumptions)}
        self.results = [
            result
            for result in draft.results
            if self.shown.keys() >= set(result.passages) and standing >= set(result.rests_on)
        ]

    def cited_by(self, statement: Statement) -> list[Excerpt]:
        return [self.shown[name] for name in statement.passages if name in self.shown]

    def conventions(self, excerpt: Excerpt) -> tuple[str, str]:
        """The notes on scale, such as "(in millions)", and the decimal mark of its source."""
        source = excerpt.source
        if source.id not in self._conventions:
            texts = texts_of(each for each in self.shown.values() if each.source.id == source.id)
            notes = {f"({words})" for text in texts for _, _, words in notes_in(text)}
            mark = decimal_mark("\n".join(texts)) or decimal_mark_of_language(source.language)
            self._conventions[source.id] = " ".join(sorted(notes)), mark
        return self._conventions[source.id]

    def figures(self, excerpt: Excerpt) -> Figures:
        return figures_of(excerpt.passage.text, *self.conventions(excerpt))

    def has(self, excerpt: Excerpt, figure: Figure, sentence: str) -> bool:
        held = self.figures(excerpt), figures_of(caption_of(excerpt))
        return any(each.find(figure, sentence) for each in held)

    def particulars(self, statement: Statement) -> Particulars:
        """The figures, quotations and addresses of a statement that need evidence."""
        if statement.kind == "math":
            formula = statement.text.replace("{,}", ",").replace("\\%", "%")
            found = Particulars.of(_TEX_NOISE.sub(" ", formula))
            constants = [f for f in found.figures if f.is_small_count or f.text in ("100", "100%")]
            return replace(found, figures=[f for f in found.figures if f not in constants])
        mark = decimal_mark_of_language(self.draft.language)
        found = Particulars.of(plain(statement.text), mark, self._files)
        if statement.kind == "row":
            # Its cells are in the scale and unit that its label, header and caption name.
            shift = len(above := plain(self._above.get(statement.block, "\n")) + "\n")
            moved = [f._replace(start=f.start + shift, end=f.end + shift) for f in found.figures]
            placed = in_their_table(moved, above + found.text, None)
            figures = [f._replace(start=f.start - shift, end=f.end - shift) for f in placed]
            found = replace(found, figures=figures)
        is_cited = statement.passages and not statement.analysis
        is_exact = is_cited or statement.calculations or statement.assumption
        return found if is_exact else found.without_small_counts()

    def _assumption(self, statement: Statement) -> Place:
        """The figures that it sets. One that it takes from a cited passage stays a fact."""
        claim, cited = self.particulars(statement), self.cited_by(statement)
        own = [
            figure
            for figure in claim.figures
            if significant_digits(figure) < 2
            or not any(self.has(each, figure, claim.text) for each in cited)
        ]
        return Place(own, assumption=statement.text)


def _above_tables(draft: Draft) -> dict[int, str]:
    """For each table's block, its header and the caption above that, which may give a unit."""
    above = {}
    for before, statement in pairwise([*draft.statements[:1], *draft.statements]):
        is_short = before.kind == "sentence" and count_words(before.text) <= _LONGEST_CAPTION
        is_caption = before.kind == "heading" or (is_short and not before.passages)
        if statement.kind == "header":
            above[statement.block] = f"{before.text * is_caption}\n{statement.text}"
    return above
