"""Finds and reads the sources of several sections together, before any of them is drafted."""

import asyncio
from collections.abc import Sequence

from temporalio import workflow

from activities.tasks.coordinating import Playbook
from activities.tasks.ranking import Embed, Pool
from workflows import policies
from workflows.reading import Reading
from workflows.research import Research
from workflows.steps import Steps


class Gathering:
    """Any page may answer any section's questions, so the sections share all that they find."""

    def __init__(
        self, steps: Steps, playbook: Playbook, reading: Reading, sections: Sequence[Research]
    ) -> None:
        self._steps = steps
        self._playbook = playbook
        self._reading = reading
        self._sections = sections

    async def gather(self) -> None:
        """Under a deadline, it stops in time for drafting, and sections use what there is."""
        limit, work = self._playbook.gathering_seconds, self._steps.on_the_side(self._gather())
        await self._steps.within(work, limit and max(1, limit - self._steps.clock.seconds()))
        if not work.done() or work.cancelled():
            for section in self._sections:
                section.is_gathered = bool(section.sources) or self._playbook.has_documents

    async def _gather(self) -> None:
        await self._search(await self._in_need_of_searches())
        await self._read_all()
        searched_again = await asyncio.gather(
            *(section.search_again() for section in self._sections if section.is_gathered)
        )
        if any(searched_again):
            await self._read_all()

    async def _in_need_of_searches(self) -> Sequence[Research]:
        """The sections whose questions are not answered by what is already at hand."""
        playbook, profile = self._playbook, self._playbook.profile
        if playbook.has_project_evidence and profile.project_may_suffice:
            # Leave out the survey's pages, to see what earlier runs alone have answered.
            await self._read(self._pool().but(sources=()))
            found = await asyncio.gather(*(each.rank(own_pages=False) for each in self._sections))
        elif profile.survey_may_suffice and not self._pool().everything:
            await self._read_all()
            found = await asyncio.gather(*(each.rank() for each in self._sections))
        else:
            return self._sections
        return [s for s, own in zip(self._sections, found, strict=True) if own.thin or own.lacking]

    async def _search(self, sections: Sequence[Research]) -> None:
        """Run all the searches. A section whose searches are slow gathers again later, alone."""
        self._reading.begin(self._pool().sources)
        searches = [self._steps.on_the_side(each.look_up(each.queries)) for each in sections]
        await workflow.wait_condition(lambda: 2 * sum(s.done() for s in searches) >= len(searches))
        await asyncio.gather(*(self._steps.within(s, policies.SLOW_SEARCHES) for s in searches))
        late = [
            each
            for each, search in zip(sections, searches, strict=True)
            if not search.done() or search.cancelled()
        ]
        for section in self._sections:
            section.is_gathered = section not in late

    async def _read_all(self) -> None:
        pool = self._pool()
        for section in self._sections:
            section.sources |= dict.fromkeys(pool.sources)
        await self._read(pool)

    async def _read(self, pool: Pool) -> None:
        if self._reading.left and self._playbook.has_documents:
            # Ranking needs vectors if not all can be read.
            await self._steps.try_to(Embed(pool=pool))
        await self._reading.finish(pool)

    def _pool(self) -> Pool:
        pools = [section.pool() for section in self._sections]
        return pools[0].but(
            queries=tuple(dict.fromkeys(query for pool in pools for query in pool.queries)),
            questions=tuple(dict.fromkeys(text for pool in pools for text in pool.questions)),
            sources=tuple(sorted({source for pool in pools for source in pool.sources})),
        )
