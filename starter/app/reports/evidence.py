"""What stands behind each sentence of a report: passages, arithmetic and the panel's votes."""

from collections.abc import Sequence
from decimal import Decimal

from masthead.models.base import Frozen
from masthead.models.claims import ClaimStatus, Derivation
from masthead.models.messages import Envelope
from masthead.models.report import Report
from masthead.publishing.document.carrying import is_among, numbers_in, numerals
from masthead.publishing.elements import Citation, Span, Support
from masthead.publishing.labels import locator_in
from memory.history import report_views
from starter.app.errors import operation
from starter.app.reports import stored
from starter.app.runs.ids import check_run_id
from starter.app.session import Session


class MarkedPassage(Frozen):
    """Spans are counted in code points of the passage's text."""

    passage: str  # Its id in the report.
    place: str  # Its page or heading, in the report's language.
    words: tuple[Span, ...]  # Those that carry the claim.
    figures: tuple[Span, ...]  # The numbers among them that the claim or its arithmetic uses.


class Backing(Frozen):
    id: str  # The claim's.
    status: ClaimStatus
    independent_sources: int  # As many as the Fact Checker confirmed, or else 0.
    supports: tuple[MarkedPassage, ...]
    calculations: tuple[Derivation, ...]


class CastVote(Frozen):
    member: str
    verdict: str
    reasons: str


class SectionReview(Frozen):
    section: int
    votes: tuple[CastVote, ...]  # Each member's last, and the Arbiter's ruling if it gave one.
    revisions: int


def backing_of(citation: Citation, language: str) -> Backing:
    claim = citation.claim
    inputs = [figure for derivation in claim.derivations for figure in derivation.inputs]
    stated = numbers_in(" ".join([claim.text, *inputs]))
    supports = tuple(
        MarkedPassage(
            passage=support.passage.id,
            place=locator_in(support.passage.locator, language),
            words=support.words,
            figures=_figures(support, stated),
        )
        for support in citation.supports
    )
    return Backing(
        id=claim.id,
        status=claim.status,
        independent_sources=claim.confirmed_sources,
        supports=supports,
        calculations=claim.derivations,
    )


def _figures(support: Support, stated: Sequence[Decimal]) -> tuple[Span, ...]:
    text = support.passage.text
    marked = (
        # The percent sign is marked with its figure.
        (first + start, first + end + text.startswith("%", first + end))
        for first, last in (support.words if stated else ())
        for (start, end), value in numerals(text[first:last])
        if any(is_among(each, (value,)) for each in stated)
    )
    return tuple(sorted(set(marked)))


@operation
async def reviewed_report(
    session: Session, run_id: str, version: int | None = None
) -> tuple[Report, tuple[SectionReview, ...]]:
    """A version, and how each of its sections fared before the panel."""
    check_run_id(run_id)
    found = await report_views.with_reviews(await session.db(), run_id, version)
    # If there is none, `get_report` says why.
    report, said = found or (await stored.get_report(session, run_id, version), [])
    written = ((index, each.part) for index, each in enumerate(report.sections) if each.part)
    return report, tuple(_review(index, part, said) for index, part in written)


def _review(index: int, part: str, said: Sequence[Envelope]) -> SectionReview:
    votes: dict[str, CastVote] = {}
    revisions = 0
    for envelope in (each for each in said if each.context.get("part") == part):
        if envelope.type == "proposal":  # A new draft, as after `redo`.
            votes, revisions = {}, 0
        elif envelope.type == "revision":
            revisions += 1
        elif envelope.type in ("vote", "ruling"):
            member, verdict = envelope.sender, envelope.context.get("verdict", "")
            votes[member] = CastVote(member=member, verdict=verdict, reasons=envelope.content)
    ordered = tuple(votes[member] for member in sorted(votes))
    return SectionReview(section=index, votes=ordered, revisions=revisions)
