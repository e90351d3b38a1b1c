"""The Chief Editor puts the accepted drafts together, and names what is missing."""

from collections.abc import Callable, Mapping, Sequence

from masthead.checking.grounding import is_grounded, scrub
from masthead.checking.quotations import mask_addresses
from masthead.checking.settling import drop_repeats, settle
from masthead.languages import is_largely_foreign
from masthead.models.brief import Brief
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.parts import ANSWER, Gap, Part, ReportParts, SectionResult
from masthead.models.report import Report, Unwritten
from masthead.publishing.assembling import HeadedDraft, compose
from masthead.publishing.gaps import describe_gap
from masthead.publishing.labels import label
from masthead.text import one_line
from masthead.wording import plain


def assemble(
    brief: Brief,
    parts: ReportParts,
    drafts: Sequence[Draft],
    evidence: Mapping[str, Excerpt],
    *,
    trust_headings: bool,
) -> tuple[Report, ReportParts]:
    """The report, and its parts without those that were left out for repeating others.

    `drafts` are those of `parts.published`. Headings and objections are a model's words too, so
    any figure that the evidence lacks is taken out of them.
    """
    final = as_published({r.part: d for r, d in zip(parts.published, drafts, strict=True)})
    if brief.shape == "memo":  # A chart only repeats its table, and there is no room for both.
        final = {part: _without_charts(draft) for part, draft in final.items()}
    outline = parts.outline
    results = tuple(
        result.but(draft=None, gaps=(Gap(kind="repeats"),))
        if result.draft and result.part not in final
        else result
        for result in parts.results
    )
    cited = {p for draft in final.values() for s in draft.statements for p in s.passages}
    known = [brief.question, *brief.guidelines, *(evidence[p].passage.text for p in sorted(cited))]
    titles = [evidence[passage].source.title for passage in sorted(cited)]

    own = brief.outline
    own_words = (own.title, *(each.heading for each in own.sections)) if own else ()

    def heading(part: Part) -> str:
        if part.sums_up and not part.place:
            return label(part, brief.language)
        planned = part.plan_in(parts.outline).heading
        return planned if trust_headings or planned in own_words else scrub(planned, known)

    sections = [
        HeadedDraft(
            heading=heading(r.part),
            role=r.part.role,
            draft=final[r.part],
            in_brief=r.part.role == "body"
            and (r.part.sums_up or r.part.plan_in(outline).recommends),
        )
        for r in results
        if r.draft
    ]
    foreign = [
        SectionResult(part=part, gaps=(Gap(kind="language"),))
        for part, draft in final.items()
        if is_largely_foreign(_prose_of(draft), brief.language)
        and not any(statement.original for statement in draft.statements)
    ]
    gaps = _gaps([*results, *foreign], brief.language, heading, known)
    title = outline.title
    is_trusted = trust_headings or title in own_words or is_grounded(title, known)
    unwritten = (
        Unwritten(heading=heading(result.part), before=sum(bool(r.draft) for r in results[:place]))
        for place, result in enumerate(results)
        if outline.exact and result.part.place and not result.draft
    )
    report = compose(sections, evidence, brief.language).but(
        question=brief.question,
        title=title if is_trusted else one_line(brief.question),
        status="partial" if gaps else "complete",
        gaps=gaps,
        reading=scrub(parts.outline.reading, known + titles) if ANSWER not in final else "",
        searches=_searches(parts, final),
        shape=brief.shape,
        own_outline=outline.exact,
        front_matter=outline.front_matter,
        unwritten=tuple(unwritten),
        style=brief.style,
        paper=brief.paper,
        mark=brief.mark,
        edition=brief.report_edition,
        extractive=bool(final) and all(draft.extractive for draft in final.values()),
    )
    return report, parts.but(results=results)


def as_published(drafts: Mapping[Part, Draft]) -> dict[Part, Draft]:
    """The drafts to publish: without failed statements, and with each fact once in the body."""
    # Sentences that were copied from the sources stand as they are.
    copied = {part: draft for part, draft in drafts.items() if draft.extractive}
    settled = {part: settle(draft) for part, draft in drafts.items() if part not in copied}
    body = _told_once({part: draft for part, draft in settled.items() if not part.sums_up})
    summaries = {part: draft for part, draft in settled.items() if part.sums_up}
    # Each of the user's own sections stays whole: a summary gives the recommendation too.
    added = {part: draft for part, draft in summaries.items() if not part.place}
    for part, draft in zip(added, drop_repeats(list(added.values())), strict=True):
        # A summary repeats by nature, so one that would be emptied is kept whole.
        summaries[part] = draft if _has_claims(draft) else summaries[part]
    return {
        part: draft for part, draft in (copied | body | summaries).items() if _has_claims(draft)
    }


def _told_once(drafts: dict[Part, Draft]) -> dict[Part, Draft]:
    """Drops repeats. A section that would lose every claim keeps its first block instead."""
    told = dict(zip(drafts, drop_repeats(list(drafts.values())), strict=True))
    openings = {}
    for part, draft in drafts.items():
        if _has_claims(draft) and not _has_claims(told[part]):
            block = next(s.block for s in draft.statements if s.is_claim)
            kept = tuple(s for s in draft.statements if s.block == block)
            texts = {plain(statement.text) for statement in kept}
            removed = tuple(gone for gone in told[part].removed if gone.text not in texts)
            openings[part] = draft.but(statements=kept, removed=removed)
    if not openings:
        return told
    again = openings | {part: draft for part, draft in drafts.items() if part not in openings}
    return dict(zip(again, drop_repeats(list(again.values())), strict=True))


def _without_charts(draft: Draft) -> Draft:
    return draft.but(statements=tuple(s for s in draft.statements if s.kind != "chart"))


def _prose_of(draft: Draft) -> list[str]:
    return [plain(s.text) for s in draft.statements if s.kind in ("sentence", "item")]


def _has_claims(draft: Draft) -> bool:
    return any(statement.is_claim for statement in draft.statements)


def _searches(parts: ReportParts, final: Mapping[Part, Draft]) -> tuple[str, ...]:
    """The queries that were tried for what the report says it did not find."""
    tried = [s.search for draft in final.values() for s in draft.statements if s.kind == "limit"]
    for result in parts.results:
        if any(gap.kind == "no_evidence" for gap in result.gaps):
            tried += result.part.plan_in(parts.outline).queries
    return tuple(dict.fromkeys(mask_addresses(query) for query in tried if query))


def _gaps(
    results: Sequence[SectionResult],
    language: str,
    heading: Callable[[Part], str],
    known: Sequence[str],
) -> tuple[str, ...]:
    worded = (
        describe_gap(
            gap.but(detail=scrub(gap.detail, known)) if gap.kind == "objection" else gap,
            heading(result.part),
            language,
        )
        for result in results
        for gap in result.gaps
    )
    return tuple(dict.fromkeys(worded))
