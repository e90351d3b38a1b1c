"""Verifies the lines that the Fact Checker pointed at, and keeps them as a claim's evidence."""

from collections.abc import Sequence

from masthead.checking.basis import Basis, texts_of
from masthead.checking.copies import independent_groups
from masthead.checking.figures.matching import significant_digits
from masthead.checking.figures.mismatches import is_a_name, is_worked_out
from masthead.checking.figures.quantities import Figure
from masthead.checking.support import line_spans
from masthead.models.claims import Operand, Span
from masthead.models.draft import Statement
from masthead.models.evidence import Passage


def lines_of(passage: Passage) -> list[Span]:
    """Its sentences and table rows, which are what the Fact Checker can point at."""
    return [Span(passage=passage.id, start=a, end=b) for a, b in line_spans(passage.text)]


def unpointed(statement: Statement, pointed: Sequence[Span], basis: Basis) -> list[str]:
    """The quantities that it takes from its passages, and that are in none of these lines.

    Years are left out, since they often stand in a header or a title.
    """
    claim = basis.particulars(statement)
    results = " ".join(step.result for step in statement.derivations)

    def is_missed(figure: Figure) -> bool:
        places = [
            (name, held.start)
            for name in statement.offered
            for held in basis.figures(basis.shown[name]).carriers(figure, claim.text)
        ]
        return bool(places) and not any(_covers(line, *at) for line in pointed for at in places)

    figures = [f for f in claim.figures if f.required and f.amounts and significant_digits(f)]
    figures = [f for f in figures if not (is_worked_out(f) or is_a_name(f, claim.text))]
    return [
        f.text for f in figures if not statement.assumed and f.text not in results and is_missed(f)
    ]


def confirmed(
    statement: Statement, pointed: Sequence[Span], basis: Basis, *, each_alone: bool
) -> Statement:
    """`each_alone`: the Fact Checker says that every source it pointed at carries all of it."""
    claim = basis.particulars(statement)
    derivations = tuple(
        step.but(operands=tuple(_moved(each, pointed, basis) for each in step.operands))
        for step in statement.derivations
    )
    inputs = [each.span for step in derivations for each in step.operands if each.span]
    spans = [*pointed]
    for span in inputs:
        lines = lines_of(basis.shown[span.passage].passage)
        spans += [line for line in lines if _covers(line, span.passage, span.start)]
    used = dict.fromkeys(span.passage for span in spans)
    is_miscited = used and not statement.analysis and not used.keys() & set(statement.passages)
    cited = dict.fromkeys(() if is_miscited else statement.passages) | used
    # A passage that was shown beside the claim for a year or a quotation is needed too.
    for name in statement.offered:
        absent = claim.absent_from(texts_of(basis.shown[each] for each in cited))
        if len(absent.absent_from(texts_of([basis.shown[name]]))) < len(absent):
            cited[name] = None
    witnesses = [
        group
        for group in independent_groups(basis.shown[name] for name in used)
        if each_alone and not claim.absent_from(texts_of(group))
    ]
    texts = [basis.shown[span.passage].passage.text[span.start : span.end] for span in spans]
    return statement.but(
        fact_checked=True,
        passages=tuple(cited),
        suggested=(),
        spans=tuple(dict.fromkeys(spans)),
        quote=max(texts, key=lambda text: -len(claim.absent_from([text])), default=""),
        derivations=derivations,
        independent_sources=len(witnesses) or min(1, len(used)),
    )


def _covers(line: Span, passage: str, position: int) -> bool:
    return line.passage == passage and line.start <= position < line.end


def _moved(operand: Operand, pointed: Sequence[Span], basis: Basis) -> Operand:
    """A passage may have an input's digits twice. The Fact Checker's line says which is meant."""
    if span := operand.span:
        excerpt = basis.shown[span.passage]
        for held in basis.figures(excerpt).figures:
            is_same = held.text == excerpt.passage.text[span.start : span.end]
            if is_same and any(_covers(line, span.passage, held.start) for line in pointed):
                return operand.but(span=span.but(start=held.start, end=held.end))
    return operand
