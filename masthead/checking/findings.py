"""Whether two claims tell the same fact."""

from dataclasses import dataclass
from functools import lru_cache

from masthead.checking.figures.matching import missing, significant_digits
from masthead.checking.figures.quantities import Figure, read_figures
from masthead.models.draft import Statement
from masthead.wording import is_negated, names, plain, stems, trend


@dataclass(frozen=True)
class Fact:
    """What a claim says, in a form that can be compared."""

    text: str
    terms: frozenset[str]
    attested: frozenset[str]  # Its terms that come from the source, and so are not paraphrase.
    names: frozenset[str]
    figures: tuple[Figure, ...]
    passages: frozenset[str]
    quote: str
    negated: bool
    trend: int

    def share_in(self, *others: "Fact") -> float:
        held = frozenset().union(*(other.terms for other in others))
        return len(self.terms & held) / max(1, len(self.terms))

    def figures_beyond(self, *others: "Fact") -> list[Figure]:
        return missing(self.figures, self.text, [other.text for other in others])

    def opposes(self, other: "Fact") -> bool:
        return self.negated != other.negated or self.trend * other.trend < 0

    def repeats(self, earlier: "Fact") -> bool:
        """Whether a reader who knows `earlier` learns nothing from this."""
        share = 1 if self.text == earlier.text else self.share_in(earlier)
        if share < 0.4 or self.opposes(earlier) or self.names - earlier.terms:
            return False
        if self.figures_beyond(earlier):
            return False
        if share == 1:
            return True
        own = self.attested - earlier.terms
        if any(figure.amounts and significant_digits(figure) > 1 for figure in self.figures):
            # Two sources may word it differently, but will hardly share such a figure by chance.
            return share >= 0.6 or not own
        if own and earlier.attested - self.terms:
            return False  # Each has words from the source that the other lacks: males, females.
        return share >= (0.6 if not own and self.quote == earlier.quote else 0.85)


def fact_of(statement: Statement) -> Fact:
    return _fact(statement.text, statement.quote, statement.passages)


@lru_cache(maxsize=4096)
def _fact(markdown: str, quote: str, passages: tuple[str, ...]) -> Fact:
    text = plain(markdown)
    figures = tuple(figure for figure in read_figures(text) if figure.required)
    words = text
    for figure in reversed(figures):
        words = f"{words[: figure.start]} {words[figure.end :]}"
    terms = frozenset(stems(words))
    return Fact(
        text=text,
        terms=terms,
        attested=terms.intersection(stems(quote)) if quote else terms,
        names=terms & names(text),
        figures=figures,
        passages=frozenset(passages),
        quote=quote,
        negated=is_negated(text),
        trend=trend(text),
    )
