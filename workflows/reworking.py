"""Brings a finished report's body in line with the sources that were added or taken away."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from temporalio import workflow

from activities.tasks.base import R, Task
from activities.tasks.coordinating import Opening
from activities.tasks.drafting import DraftCard, Revise
from activities.tasks.extracting import ChoosePassages, PickSentences, Translate
from activities.tasks.ranking import Pool
from activities.tasks.reworking import FindChanges, Requote, Rework, SourceChanges
from masthead.agents.roster import FACT_CHECKER
from masthead.models.brief import Brief
from masthead.models.causes import Cause
from masthead.models.parts import Gap, Part, SectionResult, body_of
from workflows.commissions import Plan
from workflows.fact_check import FactCheck
from workflows.reading import Reading
from workflows.research import Research, first_trail
from workflows.steps import StepFailed, Steps


class NothingNew(Exception):
    """Further work on a report has come to nothing, so its last version stands."""

    def __init__(self, cause: Cause) -> None:
        super().__init__()
        self.cause = cause


class Reworking:
    def __init__(self, brief: Brief, steps: Steps, plan: Plan) -> None:
        self._brief = brief
        self._steps = steps
        self._plan = plan
        self._added: tuple[str, ...] = ()
        self._results: dict[Part, SectionResult | None] = {}

    async def apply(self, opening: Opening) -> Plan:
        """The plan, with the last version's sections as the changed sources leave them."""
        plan, changes = self._plan, await self._find_changes(opening)
        if not (changes.added or changes.weakened):
            if changes.unread and plan.redo is None:
                raise NothingNew(Cause(kind="nothing_added", detail=changes.unread))
            return plan
        self._added = changes.added
        pool = Pool(queries=(), sources=changes.added, alone=True)
        if changes.added:
            await Reading(self._steps, plan.playbook.reading_tokens).finish(pool)
        await _all_or_none([self._rework(part) for part in body_of(plan.outline)])
        now = tuple(self._results.get(each.part) or each for each in plan.previous)
        has_changed = now != plan.previous or any(part.sums_up for part in changes.weakened)
        return plan.but(previous=now, has_new_sources=True, is_reworked=has_changed)

    async def _find_changes(self, opening: Opening) -> SourceChanges:
        steps, since = self._steps, opening.previous_edition
        waiting = [each for each in self._brief.added if each.edition > since]
        research = Research(steps, self._plan.playbook)
        await research.fetch((each.name for each in waiting if not each.path), every_one=True)
        changes = await steps.do(
            FindChanges(previous=self._plan.previous, since=since, pages=tuple(research.sources))
        )
        unread = [f"{url}: {page.reason}." for url, page in research.pages.items() if page.reason]
        return changes.but(unread=" ".join([changes.unread, *unread]).strip())

    async def _rework(self, part: Part) -> None:
        """A section waits for those that it builds on, since it must follow their changes."""
        plan = self._plan
        needs = [Part.section(number) for number in part.plan_in(plan.outline).builds_on]
        await workflow.wait_condition(lambda: all(need in self._results for need in needs))
        earlier = plan.earlier(part)
        if earlier and earlier.draft and part not in plan.outdated:
            is_extractive = plan.playbook.profile.extractive
            rework = Rework(
                draft=earlier.draft,
                added=self._added,
                built_on=tuple(filter(None, map(plan.earlier, needs))),
                builds_on=tuple(filter(None, map(self._results.get, needs))),
            )
            if is_extractive:
                draft = await self._requote(part, earlier.draft)
            elif draft := (await self._do(part, rework)).draft:
                draft = await self._checked(part, draft)
            earlier = _result(earlier, draft) if draft else earlier
        self._results[part] = earlier

    async def _checked(self, part: Part, draft: DraftCard) -> DraftCard:
        """Patches are checked like any claim. Those that fail are mended, or else cut."""
        for rounds_left in range(self._plan.playbook.review_rounds, -1, -1):
            check = FactCheck(draft, lambda task: self._do(part, task))
            await check.run()
            draft = check.draft
            if draft.unchecked > draft.unanswered:
                raise StepFailed(Cause(kind="step_failed", detail=check.failure))
            if not (draft.failing and rounds_left):
                break
            draft = await self._do(part, Revise(draft=draft.id, objections=(), only_faults=True))
        return draft

    async def _requote(self, part: Part, draft: str) -> DraftCard | None:
        """A small model cannot judge what is overturned. New quotations stand before the old."""
        quoted = None
        if self._added:
            trail = first_trail(self._plan.outline, part)
            pool = Pool(
                queries=trail.queries, questions=trail.questions, sources=self._added, alone=True
            )
            chosen = await self._do(part, ChoosePassages(pool=pool))
            picked = await self._do(part, PickSentences(passages=chosen.passages))
            if picked.draft and picked.foreign:
                translate = Translate(part=part, draft=picked.draft, statements=picked.foreign)
                picked = await self._steps.try_to(translate) or picked
            quoted = picked.draft
        return (await self._do(part, Requote(draft=draft, added=self._added, quoted=quoted))).draft

    async def _do(self, part: Part, task: Task[R]) -> R:
        return await self._steps.do(task.but(part=part))


def _result(earlier: SectionResult, draft: DraftCard) -> SectionResult:
    if not draft.sound:
        return earlier.but(draft=None, gaps=(Gap(kind="no_evidence"),))
    unchecked = [Gap(kind="unreviewed", who=FACT_CHECKER.name)] if draft.unchecked else []
    return earlier.but(draft=draft.id, gaps=tuple(dict.fromkeys([*earlier.gaps, *unchecked])))


async def _all_or_none(work: list[Awaitable[Any]]) -> None:
    """A report that is up to date only in part would mislead, so one failure ends all the work."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
