"""Checking the user's edits, and keeping them through a new edition."""

from functools import partial

from activities.handlers.drafting import card_of
from activities.runtime.asking import ask
from activities.runtime.assignments import draft_with_evidence, drafts_of, excerpts_of
from activities.runtime.step import Step, in_thread
from activities.tasks.base import Nothing
from activities.tasks.user_edits import (
    EnterVerdicts,
    FindRestated,
    Kept,
    ListSuspects,
    Presented,
    PresentEdits,
)
from masthead.agents import restatements
from masthead.agents.briefing import lines
from masthead.agents.restatements import Restated, Suspects
from masthead.checking.claims import results_of
from masthead.errors import Rejected
from masthead.models.draft import Draft
from masthead.models.report import Report
from masthead.providers.models.replies import parse_reply
from masthead.publishing.edits import checks, drafts
from memory import collections
from memory.history import reports
from memory.sources import evidence, run_sources, withdrawals

CLOSEST_PASSAGES, CLOSEST_ADDED = 4, 2


async def list_suspects(task: ListSuspects, step: Step) -> Kept:
    latest = await reports.get(step.db, task.run_id)
    cut = [w for w in latest.editing.withdrawn if w.kind in ("sentence", "row")] if latest else []
    if not (latest and cut):
        return Kept()
    parts = [str(result.part) for result in task.results if result.draft]
    new = drafts.unseen(dict(zip(parts, await drafts_of(step, task.results), strict=True)), latest)
    suspects = Suspects(withdrawn=tuple(cut), new=new)
    return Kept(record=step.keep("suspects", suspects) if new else None)


async def find_restated(task: FindRestated, step: Step) -> Kept:
    (suspects,) = await step.load(Suspects, task.suspects)

    async def read(text: str, _: None) -> Restated:
        return restatements.restated(parse_reply(text, restatements.Repeats), suspects)

    found = await ask(step, lambda briefing: (restatements.prompt(briefing, suspects), None), read)
    return Kept(record=step.keep("restated", found))


async def present_edits(task: PresentEdits, step: Step) -> Presented:
    db = step.db
    report = await reports.get(db, task.run_id, task.version)
    if report is None:
        raise Rejected("The report has been deleted.")
    if not (claims := list(checks.waiting(report, task.claims))):
        return Presented()
    sources = await run_sources.current(db, step.run)
    additions = await withdrawals.read_additions(db, task.run_id, step.brief.added)
    added = [source for _, source in additions if source in sources]

    async def closest_to(text: str) -> list[str]:
        """A file that was added later may overturn it, so that one gets a hearing too."""
        found = await run_sources.closest(db, sources, text, CLOSEST_PASSAGES)
        found += await run_sources.closest(db, added, text, CLOSEST_ADDED) if added else []
        return list(dict.fromkeys(excerpt.passage.id for excerpt in found))

    closest = [await closest_to(each.text) for each in claims]
    setting = await _setting(step, report)
    # The report's own passages let code find a figure that a search in another language misses.
    wanted = [
        *(p for claim, found in zip(claims, closest, strict=True) for p in (*claim.cited, *found)),
        *(passage.id for passage in report.passages),
    ]
    shown = await excerpts_of(step, wanted)
    await evidence.hold(db, collections.report(task.run_id), {e.source.id for e in shown.values()})
    presenting = partial(checks.as_draft, claims, closest, setting, shown)
    draft, docket = await in_thread(step.resources.checking, presenting)
    return Presented(draft=card_of(step, draft), docket=step.keep("docket", docket))


async def enter_verdicts(task: EnterVerdicts, step: Step) -> Nothing:
    """Into the version that was checked, and into those that were made from it meanwhile."""
    draft, shown = await draft_with_evidence(step, task.draft)
    (docket,) = await step.load(checks.Docket, task.docket)
    async with reports.locked(step.db, task.run_id) as shelf:
        version = task.version
        while report := await shelf.get(version):
            if (judged := checks.with_verdicts(report, draft, docket, shown)) is not report:
                await shelf.replace(judged)
            version += 1
    return Nothing()


async def _setting(step: Step, report: Report) -> Draft:
    """What the rest of the report has found, worked out and assumed. An edit may rest on it."""
    parts, brief = await reports.parts(step.db, report.run_id, report.version), step.brief
    sound = [claim for claim in report.claims if claim.status not in checks.FAILED]
    return Draft(
        statements=(),
        evidence=(),
        results=results_of(await drafts_of(step, parts.published if parts else ())),
        assumptions=tuple(claim.text for claim in sound if claim.assumption),
        findings=tuple(claim.text for claim in sound),
        language=report.language,
        brief=lines(brief.question, *brief.guidelines, str(step.run.started_on)),
        headings=tuple(section.heading for section in report.sections),
    )
