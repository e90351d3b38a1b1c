"""From a brief to an outline: the survey, the Editor's plan, and the user's say in it."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from temporalio import workflow

from activities.tasks.coordinating import AdoptOutline, Consult, Opening, Playbook, ProposeOutline
from activities.tasks.extracting import SplitQuestion
from activities.tasks.planning import PlanReport, Reconsider
from activities.tasks.remembering import Recall
from activities.tasks.searching import Trail
from masthead.agents.editor import default_query
from masthead.agents.roster import EDITOR
from masthead.models.brief import Brief
from masthead.models.causes import Cause
from masthead.models.messages import Approval
from masthead.models.outline import Outline
from masthead.models.parts import Part, body_of
from memory import collections
from workflows import policies
from workflows.background import BackgroundJob, Prefetch
from workflows.commissions import Plan
from workflows.gathering import Gathering
from workflows.grids.ordering import answered_by_grid, order_grid, with_grid
from workflows.indexing import index
from workflows.reading import Reading
from workflows.research import Research, first_trail
from workflows.status import StatusBoard, envelope
from workflows.steps import Steps, child_id
from workflows.user_input import UserInput


class NoEvidence(Exception):
    def __init__(self, searched: list[str]) -> None:
        super().__init__()
        tried = "\n".join(f"  {query}" for query in dict.fromkeys(searched))
        self.cause = Cause(kind="no_evidence" if tried else "no_sources", detail=tried)


class Planning:
    def __init__(self, brief: Brief, steps: Steps, board: StatusBoard, user: UserInput) -> None:
        self._brief = brief
        self._steps = steps
        self._board = board
        self._user = user
        self._late_pages: asyncio.Task[list[str]] | None = None
        self.searched: list[str] = []

    async def plan(self, opening: Opening) -> Plan:
        steps, research = self._steps, Research(self._steps, opening.playbook)
        named = research.fetch([*self._brief.urls, *opening.cited_urls], every_one=True)
        _, (passages, pages) = await asyncio.gather(
            steps.try_to(Recall()), self._survey(research, opening, named)
        )
        task = SplitQuestion if opening.playbook.profile.extractive else PlanReport
        request = task(snippets=tuple(research.snippets), passages=passages)
        may_change = self._may_change_outline(opening)
        reading = steps.on_the_side(self._first_reading(research, pages, sample=may_change))
        outline = opening.outline or await steps.do(request)
        adoption = AdoptOutline(outline=outline)
        ahead = Research(steps, opening.playbook, memory=research.memory)
        if self._brief.approve and not opening.outline_accepted:
            adoption = await self._await_approval(outline, request, opening.playbook)
        elif may_change:
            outline = await self._reconsider(outline, request, reading, ahead, opening.playbook)
            adoption = AdoptOutline(outline=outline)
        playbook = await steps.do(adoption)
        await reading
        grid = steps.on_the_side(order_grid(steps, adoption.outline, playbook, opening))
        trails, left = await self._gather(adoption.outline, playbook, research)
        plan = Plan(
            outline=adoption.outline,
            playbook=playbook,
            trails=trails,
            reading_left=left,
            previous=opening.previous,
            redo=opening.redo_part,
        )
        return with_grid(plan, await grid)

    async def _gather(
        self, outline: Outline, playbook: Playbook, survey: Research
    ) -> tuple[dict[Part, Trail], int]:
        """Each section's research so far, and what is left of the Reader's budget."""
        steps, reading = self._steps, Reading(self._steps, playbook.reading_tokens)
        if self._brief.redo:  # The section that is redone does its own research.
            return {}, reading.left
        sections, of_grid = {}, answered_by_grid(outline, playbook)
        for part in (part for part in body_of(outline) if part not in of_grid):
            trail = first_trail(outline, part).but(sources=tuple(survey.sources))
            sections[part] = Research(steps, playbook, trail, reading, survey.memory, part)
        if sections:
            await Gathering(steps, playbook, reading, [*sections.values()]).gather()
        return {part: each.trail for part, each in sections.items()}, reading.left

    def _may_change_outline(self, opening: Opening) -> bool:
        """The Editor may replan only a new outline that the user is not asked to approve."""
        is_settled = opening.outline is not None or self._brief.approve
        return opening.playbook.profile.reconsiders_outline and not is_settled

    async def _first_reading(
        self, research: Research, pages: list[str], *, sample: bool
    ) -> tuple[str, ...]:
        await research.fetch(await self._late_pages if self._late_pages else pages)
        if not (sample and pages):
            return ()
        return (await research.rank([default_query(self._brief.subject)])).passages

    async def _reconsider(
        self,
        outline: Outline,
        request: PlanReport,
        reading: asyncio.Task[tuple[str, ...]],
        ahead: Research,
        playbook: Playbook,
    ) -> Outline:
        """The Editor may plan again after the first reading. Meanwhile the searches start."""

        async def follow(query: str) -> None:
            self._steps.on_the_side(ahead.fetch(await ahead.search(query)))

        queries = [] if playbook.has_project_evidence else _queries_of(outline)
        searches = [self._steps.on_the_side(follow(query)) for query in queries]
        if passages := await reading:
            thoughts = await self._steps.try_to(Reconsider(outline=outline, passages=passages))
            if thoughts and thoughts.flaw:
                again = request.but(passages=passages, previous=outline, flaw=thoughts.flaw)
                outline = await self._steps.try_to(again) or outline
        with suppress(TimeoutError):
            await workflow.wait_condition(
                lambda: all(search.done() for search in searches),
                timeout=policies.STRAGGLER_GRACE,
                timeout_summary="Slow searches",
            )
        return outline

    async def _survey(
        self, research: Research, opening: Opening, named: Coroutine[Any, Any, None]
    ) -> tuple[tuple[str, ...], list[str]]:
        """Returns passages from stored sources, and pages to fetch while the Editor plans."""
        query, playbook = default_query(self._brief.subject), opening.playbook

        async def at_hand() -> tuple[str, ...]:
            await asyncio.gather(named, self._index_documents(opening))
            return (await research.rank([query])).passages

        if self._brief.redo:  # There is nothing to plan.
            await asyncio.gather(named, self._index_documents(opening))
            return (), []
        if playbook.has_project_evidence and playbook.profile.project_may_suffice:
            known = await research.rank([query])
            if not known.thin:
                return await at_hand(), []
        self.searched = research.sent
        search = research.search(query, playbook.profile.survey_width)
        if playbook.lanes and not (playbook.profile.plan_waits_for_survey or self._brief.approve):
            self._late_pages = self._steps.on_the_side(search)  # Plan without waiting.
            return await at_hand(), []
        passages, pages = await asyncio.gather(at_hand(), search)
        if self._brief.documents and not (playbook.lanes or passages):
            # Only now is it known whether any of the files could be read.
            playbook = await self._steps.do(Consult(depth=self._brief.depth))
        if not (playbook.lanes or playbook.has_tools or research.sources or playbook.has_documents):
            raise NoEvidence(self.searched)
        return passages, pages

    async def _index_documents(self, opening: Opening) -> None:
        if self._brief.documents:
            documents = collections.docs(self._steps.run_id)
            await index(self._steps, documents, opening.embedding)

    async def _await_approval(
        self, outline: Outline, request: PlanReport, playbook: Playbook
    ) -> AdoptOutline:
        """The outline that the user settles on."""
        limit, is_edited = self._brief.plan_revisions, False
        while True:
            answer = await self._propose(outline, playbook, len(request.feedback))
            outline, is_edited = answer.outline or outline, is_edited or bool(answer.outline)
            if not answer.feedback.strip():
                return AdoptOutline(outline=outline, state="edited" if is_edited else "approved")
            said = envelope("feedback", answer.feedback, sender="user", recipient=EDITOR.id)
            self._board.post(said)
            request = request.but(previous=outline, feedback=(*request.feedback, answer.feedback))
            outline = await self._steps.do(request)
            if limit is not None and len(request.feedback) >= limit:
                self._board.post(envelope("note", "That was the last revision of the outline."))
                return AdoptOutline(outline=outline)

    async def _propose(self, outline: Outline, playbook: Playbook, revision: int) -> Approval:
        if answer := self._user.take_early_approval():
            return answer
        await self._steps.do(ProposeOutline(outline=outline))
        self._user.propose(outline)
        if playbook.lanes and not playbook.has_project_evidence:
            job = BackgroundJob(
                run_id=self._steps.run_id,
                edition=self._brief.edition,
                playbook=playbook,
                queries=_queries_of(outline),
            )
            await workflow.start_child_workflow(
                Prefetch.run,
                job,
                id=child_id(f"prefetch {revision + 1}"),
                static_summary="Read ahead while the outline awaits approval",
            )
        return await self._user.approval()


def _queries_of(outline: Outline) -> tuple[str, ...]:
    searched = (plan for plan in outline.sections if not plan.columns)  # A grid has its own.
    return tuple(dict.fromkeys(query for plan in searched for query in plan.queries))
