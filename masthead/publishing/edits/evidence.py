"""Keeps a report's passages and sources in step with what its edited text cites."""

from collections.abc import Iterable

from masthead.models.evidence import Excerpt
from masthead.models.report import Report


def with_evidence(report: Report, *others: Report, found: Iterable[Excerpt] = ()) -> Report:
    """With all that it cites and nothing else, taken from itself, other versions or `found`."""
    excerpts, versions = list(found), (report, *others)
    passages = [*(p for each in versions for p in each.passages), *(e.passage for e in excerpts)]
    sources = [*(s for each in versions for s in each.sources), *(e.source for e in excerpts)]
    cited = {passage for claim in report.claims for passage in claim.passages}
    kept = {p.id: p for p in reversed(passages) if p.id in cited}
    ordered = tuple(kept[name] for name in dict.fromkeys(p.id for p in passages) if name in kept)
    known = {source.id: source for source in reversed(sources)}
    used = {passage.source for passage in ordered}
    names = [name for name in dict.fromkeys(source.id for source in sources) if name in used]
    one_page = {name for each in versions for name in each.one_page_sources}
    return report.but(
        passages=ordered,
        sources=tuple(known[name] for name in names),
        one_page_sources=tuple(sorted(one_page & used)),
    )
