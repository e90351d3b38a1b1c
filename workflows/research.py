"""Searches, fetches and ranks until there is enough to write from."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress

from temporalio import workflow

from activities.tasks.coordinating import Playbook
from activities.tasks.drafting import DraftCard
from activities.tasks.fetching import Fetch, Page
from activities.tasks.ranking import Embed, Evidence, Pool, Rank
from activities.tasks.searching import Found, Known, Search, Trail
from workflows import policies
from workflows.steps import StepFailed, Steps

MOST_RESULTS = 20  # Engines give no more at once.


class Research:
    def __init__(
        self,
        steps: Steps,
        playbook: Playbook,
        trail: Trail | None = None,
        known: Known | None = None,
    ) -> None:
        trail = trail or Trail()
        self._known = known or Known()
        self._found: dict[str, dict[str, Found]] = {}
        self._steps = steps
        self._playbook = playbook
        self._everything = trail.everything
        self._questions = trail.questions
        self._leads = list(trail.leads)
        self.pages = dict(trail.pages)
        self.queries = list(trail.queries)
        self.sources = dict.fromkeys(trail.sources)
        self.searched = list(trail.searched)
        self.sent = list(trail.sent)  # Those queries as the engines got them.
        self.snippets = list(trail.snippets)
        self.failure = ""  # Why a search could not be made, if one could not.

    @property
    def leads(self) -> tuple[str, ...]:
        """Pages that a search returned, and that were left unread."""
        return tuple(url for url in dict.fromkeys(self._leads) if url not in self.pages)

    @property
    def trail(self) -> Trail:
        return Trail(
            everything=self._everything,
            questions=self._questions,
            queries=tuple(self.queries),
            searched=tuple(self.searched),
            sent=tuple(self.sent),
            snippets=tuple(self.snippets),
            leads=self.leads,
            pages=self.pages,
            sources=tuple(self.sources),
        )

    @property
    def known(self) -> Known:
        """What it was told, and what it has learnt since, for another to start from."""
        read = {url: page for url, page in self.pages.items() if page.source}
        return Known(found=self._known.found | self._found, pages=self._known.pages | read)

    async def gather(self, wider: str) -> Evidence:
        """Evidence for one section. `wider` is the query to add if that is thin."""
        profile = self._playbook.profile
        if self._playbook.has_project_evidence and profile.project_may_suffice:
            # The survey's few pages must not pass for research that earlier runs have done.
            known = await self._rank(Rank(pool=self.pool().but(sources=())))
            if not (known.thin or known.lacking):
                return await self.rank() if self.sources else known
        if profile.survey_may_suffice and self.sources and not self._everything:
            surveyed = await self.rank()
            if not (surveyed.thin or surveyed.lacking):
                return surveyed
        await self.look_up(self.queries)
        evidence = await self.rank()
        if evidence.thin and await self._wait_for_failing_pages(evidence):
            evidence = await self.rank()
        further = [*evidence.lacking, *([wider] if evidence.thin else [])]
        further = [q for q in dict.fromkeys(further) if q not in self.queries]
        if further := further[: profile.further_searches]:
            self.queries += further
            await self.look_up(further)
            evidence = await self.rank()
        return evidence

    async def look_everywhere(self, queries: Sequence[str]) -> Evidence:
        """A section's last try: on the web, and in all that any section has read."""
        await self.look_up(query for query in queries if query and query not in self.searched)
        self.queries += [query for query in queries if query and query not in self.queries]
        self._everything = True
        return await self.rank()

    async def look_again(self, draft: DraftCard) -> tuple[str, ...]:
        """Passages that its writer did not see, on the questions that it leaves open."""
        if not draft.open:
            return ()
        queries = tuple(dict.fromkeys(question.search for question in draft.open))
        await self.look_up(query for query in queries if query not in self.searched)
        questions = tuple(question.text for question in draft.open)
        pool = self.pool().but(queries=queries, questions=questions, everything=True)
        return (await self._rank(Rank(pool=pool, beyond=draft.id))).passages

    async def look_up(self, queries: Iterable[str]) -> list[str]:
        """The sources that they lead to. Each search's pages are read as soon as it returns."""

        async def follow(query: str) -> list[str]:
            urls, abstracts = await self._results(query, 1)
            await self.read(urls)
            return [*filter(None, (self.pages[url].source for url in urls)), *abstracts]

        found = await asyncio.gather(*(follow(query) for query in queries))
        return list(dict.fromkeys(source for sources in found for source in sources))

    async def search(self, query: str, width: int = 1) -> list[str]:
        """The pages that are worth reading now. Others become leads."""
        return (await self._results(query, width))[0]

    async def read(self, urls: Iterable[str], *, every_one: bool = False) -> None:
        new = [url for url in dict.fromkeys(urls) if url not in self.pages]
        self.pages |= dict.fromkeys(new, Page(may_recover=True))
        fetches = [asyncio.create_task(self._fetch(Fetch(url=url))) for url in new]
        needed = len(new) if every_one else (len(new) + 1) // 2
        await self._await_pages(fetches, new, needed)

    async def rank(
        self, queries: Sequence[str] = (), *, independent_of: str | None = None
    ) -> Evidence:
        playbook, pool = self._playbook, self.pool()
        if not (pool.sources or pool.project or pool.everything or playbook.has_documents):
            return Evidence()
        pool = pool.but(queries=tuple(queries), questions=()) if queries else pool
        return await self._rank(Rank(pool=pool, independent_of=independent_of))

    def pool(self) -> Pool:
        return Pool(
            queries=tuple(self.queries),
            questions=self._questions,
            sources=tuple(sorted(self.sources)),
            project=self._playbook.has_project_evidence,
            everything=self._everything,
        )

    async def _rank(self, rank: Rank) -> Evidence:
        with suppress(StepFailed):  # Keywords alone still rank.
            embedded = await self._steps.do(Embed(pool=rank.pool))
            # Documents have vectors for all their passages.
            rank = rank if self._playbook.has_documents else rank.but(shortlist=embedded.passages)
        return await self._steps.do(rank)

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
        known = self._known.found.get(search.query, {}).get(search.identity())
        try:
            found = known or await self._steps.do(search)
        except StepFailed as failure:
            self.failure = str(failure)
            return Found()
        if found.urls or found.sources:
            self._found.setdefault(search.query, {})[search.identity()] = found
        return found

    async def _fetch(self, fetch: Fetch) -> None:
        try:
            page = self._known.pages.get(fetch.url) or await self._steps.do(fetch)
        except StepFailed as failure:
            page = Page(reason=str(failure))
        self.pages[fetch.url] = page
        self.sources |= dict.fromkeys([page.source] if page.source else [])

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
        """When most pages fail at once, the fault is likelier an outage than theirs."""
        failing = [url for url, page in self.pages.items() if page.may_recover]
        if not failing or (evidence.passages and len(failing) * 2 <= len(self.pages)):
            return False
        tries = policies.PATIENT_FETCH_TRIES
        fetches = [asyncio.create_task(self._fetch(Fetch(url=u, tries=tries))) for u in failing]
        await self._await_pages(fetches, failing, (len(failing) + 1) // 2)
        return True
