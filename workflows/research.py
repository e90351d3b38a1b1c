"""Searches, fetches and ranks until there is enough to write from."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from temporalio import workflow

from activities.tasks.coordinating import Playbook
from activities.tasks.drafting import DraftCard
from activities.tasks.fetching import Fetch, Page
from activities.tasks.ranking import Embed, Evidence, Pool, Rank
from activities.tasks.searching import Found, Search, Trail
from masthead.agents.editor import default_query
from masthead.models.outline import Outline
from masthead.models.parts import Part
from masthead.text import one_line
from workflows import policies
from workflows.reading import Reading
from workflows.steps import StepFailed, Steps

SECOND_LOOK_TOKENS = 20_000  # How much stored text is read for a draft's open questions.
MOST_RESULTS = 20  # Engines give no more at once.


def first_trail(outline: Outline, part: Part, instruction: str = "") -> Trail:
    """What a section sets out to find. With an `instruction`, it is being written again."""
    plan = part.plan_in(outline)
    wider = default_query(outline.title, plan.heading)
    trail = Trail(questions=plan.questions, queries=plan.queries or (wider,), wider_query=wider)
    if not instruction:
        return trail
    return trail.but(
        questions=(one_line(instruction, 380), *trail.questions),
        queries=(*trail.queries, default_query(instruction, wider)),
        everything=True,  # It starts from all that the run has read.
    )


class Research:
    def __init__(
        self,
        steps: Steps,
        playbook: Playbook,
        trail: Trail | None = None,
        reading: Reading | None = None,
        memory: dict[str, Any] | None = None,
        part: Part | None = None,
    ) -> None:
        """Instances that share a `memory` reuse each other's searches and fetched pages."""
        self._start = trail = trail or Trail()
        self._steps = steps
        self._playbook = playbook
        self._reading = reading or Reading(steps)
        self._part = part
        self._everything = trail.everything
        self._leads = list(trail.leads)
        self.memory = {} if memory is None else memory
        self.is_gathered = trail.is_gathered
        self.pages = dict(trail.pages)
        self.queries = list(trail.queries)
        self.sources = dict.fromkeys(trail.sources)
        self.searched = list(trail.searched)
        self.sent = list(trail.sent)  # Those queries as the engines got them.
        self.snippets = list(trail.snippets)
        self.failure = trail.failure

    @property
    def leads(self) -> tuple[str, ...]:
        """Pages that a search returned, and that were left unread."""
        return tuple(url for url in dict.fromkeys(self._leads) if url not in self.pages)

    @property
    def trail(self) -> Trail:
        return self._start.but(
            everything=self._everything,
            is_gathered=self.is_gathered,
            failure=self.failure,
            queries=tuple(self.queries),
            searched=tuple(self.searched),
            sent=tuple(self.sent),
            snippets=tuple(self.snippets),
            leads=self.leads,
            pages=self.pages,
            sources=tuple(self.sources),
        )

    async def search_again(self) -> bool:
        """Search for the questions that no source has answered. Returns whether it did."""
        has_failures = any(page.may_recover for page in self.pages.values())
        if not (self._playbook.profile.further_searches or has_failures):
            return False
        evidence = await self.rank()
        has_waited = evidence.thin and await self._wait_for_failing_pages(evidence)
        further = [*evidence.lacking, *([self._start.wider_query] if evidence.thin else [])]
        further = [query for query in dict.fromkeys(further) if query not in self.queries]
        further = further[: self._playbook.profile.further_searches]
        self.queries += further
        return bool(await self.look_up(further)) or has_waited

    async def look_everywhere(self) -> Evidence:
        """The last resort for a section without evidence: search wider, and use all sources."""
        queries = [*filter(None, [self._start.wider_query]), *self._start.questions]
        await self.look_up(query for query in queries if query not in self.searched)
        self.queries += [query for query in queries if query not in self.queries]
        self._everything = True
        await self.read_the_rest()
        return await self.rank()

    async def look_again(self, draft: DraftCard) -> tuple[str, ...]:
        """Passages on the questions that a draft leaves open, from the web or already stored."""
        if not draft.open:
            return ()
        queries = tuple(dict.fromkeys(question.search for question in draft.open))
        questions = tuple(question.text for question in draft.open)
        pool = self.pool().but(queries=queries, questions=questions, everything=True)
        await asyncio.gather(
            self._reading.finish(
                pool, questions, most=min(SECOND_LOOK_TOKENS, self._reading.left // 2)
            ),
            self.look_up((query for query in queries if query not in self.searched), questions),
        )
        await self._reading.wait()
        pool = pool.but(sources=self.pool().sources)
        return (await self._rank(Rank(pool=pool, beyond=draft.id), by_marks=True)).passages

    async def look_up(self, queries: Iterable[str], questions: tuple[str, ...] = ()) -> list[str]:
        """Search, fetch and return the sources. The Reader starts on them as they arrive."""

        async def follow(query: str) -> list[str]:
            urls, abstracts = await self._results(query, 1)
            await self.fetch(urls)
            sources = [*filter(None, (self.pages[url].source for url in urls)), *abstracts]
            self._reading.begin(sources, questions)
            return sources

        found = await asyncio.gather(*(follow(query) for query in queries))
        return list(dict.fromkeys(source for sources in found for source in sources))

    async def read_the_rest(self) -> None:
        await self._reading.finish(self.pool())

    async def search(self, query: str, width: int = 1) -> list[str]:
        """Returns the addresses to fetch now. The other results are kept as leads."""
        return (await self._results(query, width))[0]

    async def fetch(self, urls: Iterable[str], *, every_one: bool = False) -> None:
        new = [url for url in dict.fromkeys(urls) if url not in self.pages]
        self.pages |= dict.fromkeys(new, Page(may_recover=True))
        fetches = [asyncio.create_task(self._fetch(Fetch(url=url))) for url in new]
        needed = len(new) if every_one else (len(new) + 1) // 2
        await self._await_pages(fetches, new, needed)

    async def rank(
        self,
        queries: Sequence[str] = (),
        *,
        independent_of: str | None = None,
        own_pages: bool = True,
    ) -> Evidence:
        playbook, pool = self._playbook, self.pool()
        if not (pool.sources or pool.project or pool.everything or playbook.has_documents):
            return Evidence()
        pool = pool.but(queries=tuple(queries), questions=()) if queries else pool
        pool = pool if own_pages else pool.but(sources=())
        return await self._rank(
            Rank(pool=pool, independent_of=independent_of), by_marks=not queries
        )

    def pool(self) -> Pool:
        return Pool(
            queries=tuple(self.queries),
            questions=self._start.questions,
            sources=tuple(sorted(self.sources)),
            project=self._playbook.has_project_evidence,
            everything=self._everything,
        )

    async def _rank(self, rank: Rank, *, by_marks: bool) -> Evidence:
        rank = rank.but(part=self._part, by_marks=by_marks and self._playbook.reading_tokens > 0)
        shortlist: tuple[str, ...] = ()
        if self._playbook.has_documents or not rank.by_marks:
            with suppress(StepFailed):  # Keywords alone still rank.
                shortlist = (await self._steps.do(Embed(pool=rank.pool, part=self._part))).passages
        # Documents have vectors for all their passages.
        return await self._steps.do(
            rank if self._playbook.has_documents else rank.but(shortlist=shortlist)
        )

    async def _results(self, query: str, width: int) -> tuple[list[str], list[str]]:
        """Pages to read, and abstracts, which need no fetch."""
        lanes = self._playbook.lanes
        self.searched += [query] if lanes else []
        searches = [
            Search(query=query, engines=lane.engines, results=results, lane=n)
            for n, lane in enumerate(lanes)
            for results in [min(lane.results * width, MOST_RESULTS) if width > 1 else lane.results]
        ]
        urls: list[str] = []
        abstracts: list[str] = []
        answers = await asyncio.gather(*map(self._search, searches))
        for search, found in zip(searches, answers, strict=True):
            share = self._playbook.profile.share_of_results_read if width == 1 else 1
            now = max(1, int(search.results * share))
            urls += found.urls[:now]
            abstracts += found.sources
            self.sent += [found.sent] if found.sent else []
            self._leads += found.urls[now:]
            self.snippets += [found.snippets] if found.snippets else []
        self.sources |= dict.fromkeys(abstracts)
        return urls, abstracts

    async def _search(self, search: Search) -> Found:
        try:
            found: Found = self.memory.get(search.identity()) or await self._steps.do(
                search.but(part=self._part)
            )
        except StepFailed as failure:
            self.failure = str(failure)
            return Found()
        if found.urls or found.sources:
            self.memory[search.identity()] = found
        return found

    async def _fetch(self, fetch: Fetch) -> None:
        try:
            page = self.memory.get(fetch.url) or await self._steps.do(fetch.but(part=self._part))
        except StepFailed as failure:
            page = Page(reason=str(failure))
        self.pages[fetch.url] = page
        if page.source:
            self.sources[page.source] = None
            self.memory[fetch.url] = page

    async def _await_pages(
        self, fetches: Sequence[asyncio.Task[None]], urls: Sequence[str], needed: int
    ) -> None:
        def all_in() -> bool:
            return all(fetch.done() for fetch in fetches)

        def enough() -> bool:
            return all_in() or sum(bool(self.pages[url].source) for url in urls) >= needed

        try:
            await workflow.wait_condition(enough)
            if not all_in():
                with suppress(TimeoutError):
                    await workflow.wait_condition(
                        all_in, timeout=policies.STRAGGLER_GRACE, timeout_summary="Slow pages"
                    )
        finally:
            for fetch in fetches:
                fetch.cancel()

    async def _wait_for_failing_pages(self, evidence: Evidence) -> bool:
        """Retry failing pages for longer if most failed or nothing was found, as in an outage."""
        failing = [url for url, page in self.pages.items() if page.may_recover]
        if not failing or (evidence.passages and len(failing) * 2 <= len(self.pages)):
            return False
        tries = policies.PATIENT_FETCH_TRIES
        fetches = [asyncio.create_task(self._fetch(Fetch(url=u, tries=tries))) for u in failing]
        await self._await_pages(fetches, failing, (len(failing) + 1) // 2)
        return True
