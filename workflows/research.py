"""The Researcher's legwork: search, read and rank until there is enough to write from."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress

from temporalio import workflow

from activities.tasks.coordinating import Playbook
from activities.tasks.fetching import Fetch, Page
from activities.tasks.ranking import Embed, Evidence, Pool, Rank
from activities.tasks.searching import Found, Search
from activities.tasks.tools import ChooseTools, UseTool
from masthead.agents.tool_choice import Action
from masthead.text import one_line
from workflows import policies
from workflows.steps import StepFailed, Steps

DEEP_TURNS, TOOL_TURNS, SMALL_TURNS = 4, 2, 1
MAX_LEADS = 12


class Legwork:
    def __init__(self, steps: Steps, playbook: Playbook, sources: Iterable[str] = ()) -> None:
        self._steps = steps
        self._playbook = playbook
        self._pages: dict[str, Page] = {}
        self._leads: list[str] = []
        self._queries: list[str] = []
        self._tried: list[str] = []
        self.sources = dict.fromkeys(sources)
        self.searched: list[str] = []
        self.snippets: list[str] = []
        self.failure = ""  # Why a search could not be made, if one could not.

    async def gather(self, queries: Sequence[str], *, wider: str) -> Evidence:
        """Evidence for one section. `wider` is the query to add if that is thin."""
        playbook = self._playbook
        self._queries = list(queries)
        if playbook.has_project_evidence and playbook.depth != "deep":
            # The survey's few pages must not pass for research that earlier runs have done.
            known = await self._rank(Pool(queries=tuple(queries), project=True))
            if not known.thin:
                return await self._use_tools(await self.rank() if self.sources else known)
        await self.look_up(queries)
        evidence = await self.rank()
        if evidence.thin and await self._wait_for_failing_pages(evidence):
            evidence = await self.rank()
        if evidence.thin and playbook.depth == "standard" and wider not in self._queries:
            self._queries.append(wider)
            await self.look_up([wider])
            evidence = await self.rank()
        return await self._use_tools(evidence)

    async def look_up(self, queries: Iterable[str]) -> None:
        """Each search's pages are read as soon as it returns."""

        async def follow(query: str) -> None:
            await self.read(await self.search(query))

        await asyncio.gather(*(follow(query) for query in queries))

    async def search(self, query: str) -> list[str]:
        """The pages that are worth reading now. Others become leads."""
        lanes = self._playbook.lanes
        self.searched += [query] if lanes else []
        urls: list[str] = []
        searches = (
            self._search(Search(query=query, engines=lane.engines, results=lane.results, lane=n))
            for n, lane in enumerate(lanes)
        )
        for lane, found in zip(lanes, await asyncio.gather(*searches), strict=True):
            # A deep search asks for twice as much, and leaves the second half to choice.
            now = lane.results // 2 if self._playbook.depth == "deep" else lane.results
            urls += found.urls[: max(1, now)]
            self._leads += found.urls[max(1, now) :]
            self.sources |= dict.fromkeys(found.sources)
            self.snippets += [found.snippets] if found.snippets else []
        return urls

    async def read(self, urls: Iterable[str], *, every_one: bool = False) -> None:
        new = [url for url in dict.fromkeys(urls) if url not in self._pages]
        self._pages |= dict.fromkeys(new, Page(may_recover=True))
        fetches = [asyncio.create_task(self._fetch(Fetch(url=url))) for url in new]
        needed = len(new) if every_one else (len(new) + 1) // 2
        await self._await_pages(fetches, new, needed)

    async def rank(
        self, queries: Sequence[str] = (), *, independent_of: str | None = None
    ) -> Evidence:
        playbook = self._playbook
        if not (self.sources or playbook.has_documents or playbook.has_project_evidence):
            return Evidence()
        pool = Pool(
            queries=tuple(queries or self._queries),
            sources=tuple(sorted(self.sources)),
            project=playbook.has_project_evidence,
        )
        return await self._rank(pool, independent_of)

    async def _rank(self, pool: Pool, independent_of: str | None = None) -> Evidence:
        shortlist = None
        with suppress(StepFailed):  # Keywords alone still rank.
            embedded = await self._steps.do(Embed(pool=pool))
            # Documents have vectors for all their passages.
            shortlist = None if self._playbook.has_documents else embedded.passages
        rank = Rank(pool=pool, shortlist=shortlist, independent_of=independent_of)
        return await self._steps.do(rank)

    async def _search(self, search: Search) -> Found:
        try:
            return await self._steps.do(search)
        except StepFailed as failure:
            self.failure = str(failure)
            return Found()

    async def _fetch(self, fetch: Fetch) -> None:
        try:
            page = await self._steps.do(fetch)
        except StepFailed as failure:
            page = Page(reason=str(failure))
        self._pages[fetch.url] = page
        self.sources |= dict.fromkeys([page.source] if page.source else [])

    async def _await_pages(
        self, fetches: Sequence[asyncio.Task[None]], urls: Sequence[str], needed: int
    ) -> None:
        def all_in() -> bool:
            return all(fetch.done() for fetch in fetches)

        def enough() -> bool:
            return all_in() or sum(bool(self._pages[url].source) for url in urls) >= needed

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
        failing = [url for url, page in self._pages.items() if page.may_recover]
        if not failing or (evidence.passages and len(failing) * 2 <= len(self._pages)):
            return False
        tries = policies.PATIENT_FETCH_TRIES
        fetches = [asyncio.create_task(self._fetch(Fetch(url=u, tries=tries))) for u in failing]
        await self._await_pages(fetches, failing, (len(failing) + 1) // 2)
        return True

    async def _use_tools(self, evidence: Evidence) -> Evidence:
        playbook = self._playbook
        turns = DEEP_TURNS if playbook.depth == "deep" else TOOL_TURNS if playbook.has_tools else 0
        self._tried = [f"search: {query}" for query in self.searched]
        taken: set[Action] = set()
        for turn in range(1, (min(turns, SMALL_TURNS) if playbook.small else turns) + 1):
            leads = [url for url in dict.fromkeys(self._leads) if url not in self._pages]
            choice = ChooseTools(
                turn=turn,
                passages=evidence.passages,
                leads=tuple(leads[:MAX_LEADS]),
                tried=tuple(self._tried),
            )
            try:
                chosen = await self._steps.do(choice)
            except StepFailed:
                break
            actions = [action for action in dict.fromkeys(chosen.actions) if action not in taken]
            if not actions:
                break
            taken.update(actions)
            outcomes = await asyncio.gather(*(self._act(action) for action in actions))
            self._tried += [
                f"{one_line(f'{action.tool} {action.name}')}: {one_line(action.input)} → {outcome}"
                for action, outcome in zip(actions, outcomes, strict=True)
            ]
            evidence = await self.rank()
        return evidence

    async def _act(self, action: Action) -> str:
        if action.tool == "read":
            await self.read([action.input])
            return self._pages[action.input].reason or "read"
        if action.tool in {"search", "library"}:
            self._queries.append(action.input)
            await self.look_up([action.input] if action.tool == "search" else [])
            return "ranked with the rest"
        try:
            result = await self._steps.do(UseTool(action=action))
        except StepFailed as failure:
            return f"failed: {failure}"
        self.sources |= dict.fromkeys([result.source] if result.source else [])
        return result.note
