"""From a brief to an outline: the survey, the Editor's plan, and the user's say in it."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from temporalio import workflow

from activities.tasks.coordinating import AdoptOutline, Opening, Playbook, ProposeOutline
from activities.tasks.planning import PlanReport
from activities.tasks.remembering import NoteFeedback, Recall
from masthead.agents.editor import default_query
from masthead.agents.roster import EDITOR
from masthead.models.brief import Brief
from masthead.models.messages import Approval
from masthead.models.outline import Outline
from memory import collections
from workflows.background import Errand, Prefetch
from workflows.indexing import index
from workflows.research import Legwork
from workflows.sections import child_id
from workflows.status import StatusBoard, envelope
from workflows.steps import Steps
from workflows.user_input import UserInput


class NoEvidence(Exception):
    pass


@dataclass(frozen=True)
class Planned:
    outline: Outline
    playbook: Playbook
    sources: list[str]  # Read in the survey. Every section may draw on them.


class Planning:
    def __init__(self, brief: Brief, steps: Steps, board: StatusBoard, user: UserInput) -> None:
        self._brief = brief
        self._steps = steps
        self._board = board
        self._user = user
        self.searched: list[str] = []

    async def plan(self, opening: Opening) -> Planned:
        steps, legwork = self._steps, Legwork(self._steps, opening.playbook)
        named = legwork.read([*self._brief.urls, *opening.cited_urls], every_one=True)
        _, (passages, pages) = await asyncio.gather(
            steps.try_to(Recall()), self._survey(legwork, opening, named)
        )
        request = PlanReport(snippets=tuple(legwork.snippets), passages=passages)
        reading = steps.on_the_side(legwork.read(pages))
        outline, edited = opening.outline or await steps.do(request), False
        if self._brief.approve and not opening.outline_accepted:
            outline, edited = await self._await_approval(outline, request, opening.playbook)
        playbook = await steps.do(AdoptOutline(outline=outline, edited=edited))
        await reading
        return Planned(outline, playbook, sorted(legwork.sources))

    async def _survey(
        self, legwork: Legwork, opening: Opening, named: Coroutine[Any, Any, None]
    ) -> tuple[tuple[str, ...], list[str]]:
        """Passages that are at hand, and pages that are worth reading while the Editor plans."""
        query, playbook = default_query(self._brief.subject), opening.playbook

        async def at_hand() -> tuple[str, ...]:
            await asyncio.gather(named, self._index_documents(opening))
            return (await legwork.rank([query])).passages

        if self._brief.redo:  # There is nothing to plan.
            await named
            return (), []
        if playbook.has_project_evidence and playbook.depth != "deep":
            known = await legwork.rank([query])
            if not known.thin:
                return await at_hand(), []
        passages, pages = await asyncio.gather(at_hand(), legwork.search(query))
        self.searched = legwork.searched
        if not (playbook.lanes or playbook.has_tools or legwork.sources or playbook.has_documents):
            raise NoEvidence
        return passages, pages

    async def _index_documents(self, opening: Opening) -> None:
        if self._brief.documents:
            documents = collections.docs(workflow.info().workflow_id)
            await index(self._steps, documents, opening.embedding)

    async def _await_approval(
        self, outline: Outline, request: PlanReport, playbook: Playbook
    ) -> tuple[Outline, bool]:
        """The outline that the user settles on, and whether its words are their own."""
        limit = self._brief.plan_revisions
        while True:
            answer = await self._propose(outline, playbook, len(request.feedback))
            outline = answer.outline or outline
            if not answer.feedback.strip():
                return outline, answer.outline is not None
            said = envelope("feedback", answer.feedback, sender="user", recipient=EDITOR.id)
            self._board.post(said)
            self._steps.on_the_side(self._steps.try_to(NoteFeedback(feedback=answer.feedback)))
            request = request.but(previous=outline, feedback=(*request.feedback, answer.feedback))
            outline = await self._steps.do(request)
            if limit is not None and len(request.feedback) >= limit:
                self._board.post(envelope("note", "That was the last revision of the outline."))
                return outline, False

    async def _propose(self, outline: Outline, playbook: Playbook, revision: int) -> Approval:
        await self._steps.do(ProposeOutline(outline=outline))
        self._user.propose(outline)
        if playbook.lanes and not playbook.has_project_evidence:
            errand = Errand(
                run_id=workflow.info().workflow_id,
                edition=self._brief.edition,
                playbook=playbook,
                queries=tuple(query for plan in outline.sections for query in plan.queries),
            )
            await workflow.start_child_workflow(
                Prefetch.run,
                errand,
                id=child_id(f"prefetch {revision + 1}"),
                static_summary="Read ahead while the outline awaits approval",
            )
        return await self._user.approval()
