"""What the Researcher is shown between turns: what its actions found, and where it might go."""

from collections.abc import Iterable, Sequence

from activities.runtime import pools
from activities.runtime.assignments import excerpts_of
from activities.runtime.step import Step
from activities.tasks.ranking import Pool
from activities.tasks.searching import Snippets
from activities.tasks.tools import ActionResult, ChooseTools
from masthead.agents.tool_choice import Standing
from masthead.keywords import keyword_set
from masthead.models.evidence import Excerpt, Link
from memory.coordination import cache
from memory.search import retrieval
from memory.search.retrieval import Query, Scope
from memory.sources import evidence
from memory.sources.publicity import links_key

_SHOWN = 12  # Of leads, and of links.
_PAGES_WHOSE_LINKS_COUNT = 20
_BEST_LINES = 5


async def standing_of(task: ChooseTools, step: Step, job: str, *, web: bool) -> Standing:
    """`job` describes the section, to tell which of many addresses are worth showing."""
    excerpts = list((await excerpts_of(step, task.passages)).values())
    latest = {found.input: await _best_lines(step, found, job) for found in task.latest}
    standing = Standing(excerpts, task.tried, latest, task.open)
    if not web:
        return standing
    said = {
        url: line
        for each in await step.load(Snippets, *task.snippets)
        for url, line in zip(each.urls, each.lines, strict=False)
    }
    leads = [Link(url=url, text=said.get(url, "")) for url in reversed(task.leads)]
    pages = [source for found in task.latest for source in found.sources]
    pages = list(dict.fromkeys([*pages, *(excerpt.source.id for excerpt in excerpts)]))
    links = [
        Link.model_validate(link)
        for page in pages[:_PAGES_WHOSE_LINKS_COUNT]
        for link in await cache.get(step.db, links_key(page)) or ()
    ]
    visited = {*said, *(e.source.url for e in excerpts), *" ".join(task.tried).split()}
    wanted = " ".join([*task.open, job])
    unvisited = {link.url: link for link in links if link.url not in visited}.values()
    return Standing(
        excerpts, task.tried, latest, task.open, _best(leads, wanted), _best(unvisited, wanted)
    )


async def _best_lines(step: Step, found: ActionResult, job: str) -> list[Excerpt]:
    """The best passage of each page that an action read. If it read none, the run's best."""
    is_address = "://" in found.input
    if is_address and not found.sources:
        return []
    scope = Scope(sources=found.sources)
    if not found.sources:
        scope = await pools.scope_of(step, Pool(queries=(), everything=True))
    query = Query(job if is_address else found.input)
    ranked = await retrieval.search(step.db, query, scope, model=None, limit=40)
    if is_address:
        return ranked[:3] or await evidence.passages_of(step.db, found.sources[0], 2)
    firsts = {excerpt.source.id: excerpt for excerpt in reversed(ranked)}
    best = [e for e in ranked if firsts[e.source.id] is e] if found.sources else ranked
    return best[:_BEST_LINES]


def _best(links: Iterable[Link], wanted: str) -> Sequence[Link]:
    words = keyword_set(wanted)
    return sorted(links, key=lambda link: -len(words & keyword_set(f"{link.text} {link.url}")))[
        :_SHOWN
    ]
