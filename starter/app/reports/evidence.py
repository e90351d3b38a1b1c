"""What stands behind each sentence of a report: passages, arithmetic and the panel's votes."""

from collections.abc import Sequence
from decimal import Decimal

from masthead.models.base import Frozen
from masthead.models.claims import ClaimStatus, Derivation
from masthead.models.messages import Envelope
from masthead.models.parts import SectionResult
from masthead.models.report import Report
from masthead.publishing.document.carrying import is_among, numbers_in, numerals
from masthead.publishing.elements import Citation, Span, Support
from masthead.publishing.labels import locator_in
from memory.history import messages, reports
from starter.app.errors import operation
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
        (start, end + text.startswith("%", end))
        for (start, end), value in numerals(text)
        if any(first <= start < last for first, last in support.words)
        and any(is_among(each, (value,)) for each in stated)
    )
    return tuple(marked)


@operation
async def reviews(session: Session, report: Report) -> tuple[SectionReview, ...]:
    """How each section of this version fared before the panel."""
    db, run_id = await session.db(), report.run_id
    parts = await reports.parts(db, run_id, report.version)
    made = {v.version: v.created_at for v in await reports.versions(db, run_id)}.get(report.version)
    if not (parts and made):
        return ()
    said = [logged.envelope for logged in await messages.listing(db, run_id) if logged.at <= made]
    results = {str(result.part): result for result in parts.published}
    placed = enumerate(results.get(section.part) for section in report.sections)
    return tuple(_review(index, result, said) for index, result in placed if result)


def _review(index: int, result: SectionResult, said: Sequence[Envelope]) -> SectionReview:
    votes: dict[str, CastVote] = {}
    revisions = 0
    for envelope in (each for each in said if each.context.get("part") == result.part):
        if envelope.type == "proposal":  # A new draft, as after `redo`.
            votes, revisions = {}, 0
        elif envelope.type == "revision":
            revisions += 1
        elif envelope.type in ("vote", "ruling"):
            member, verdict = envelope.sender, envelope.context.get("verdict", "")
            votes[member] = CastVote(member=member, verdict=verdict, reasons=envelope.content)
    ordered = tuple(votes[member] for member in sorted(votes))
    return SectionReview(section=index, votes=ordered, revisions=revisions)
