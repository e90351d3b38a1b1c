"""From accepted drafts to a stored report and its files."""

from collections.abc import Sequence

from activities.handlers.fetching import skipped_prefix
from activities.runtime import gate, marks, omissions, report_grids
from activities.runtime.assignments import drafts_of, excerpts_of, outline_of
from activities.runtime.step import Step, in_thread
from activities.tasks.base import Nothing
from activities.tasks.publishing import Assemble, Assembled, ComposeAnswer, LoadFonts, Publish
from masthead.agents import chief_editor
from masthead.agents.restatements import Restated
from masthead.drafts.limits import MergedLimits
from masthead.errors import MastheadError, Rejected
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.jobs import Answer
from masthead.models.marks import Marks
from masthead.models.parts import ANSWER, ReportParts
from masthead.models.report import Report, Skipped
from masthead.publishing import formats
from masthead.publishing.changes import changes
from masthead.publishing.edits.carrying import carried
from masthead.publishing.edits.checks import waiting
from masthead.publishing.lasting_ids import unused_ids, with_lasting_ids
from masthead.text import digest
from memory import collections
from memory.history import answers, calls, reports, steps
from memory.sources import blocklist, evidence, library, originals, run_sources

_AS_WRITTEN = MergedLimits()


async def assemble(task: Assemble, step: Step) -> Assembled:
    (limits,) = await step.load(MergedLimits, task.limits) if task.limits else [_AS_WRITTEN]
    db, run = step.db, step.run
    drafts = await drafts_of(step, task.results)
    report, parts, shown = await _compose(step, task.parts(outline_of(step)), drafts, limits=limits)
    if not report.claims:
        raise Rejected("No claim passed the checks.")
    last = await reports.report_before(db, run.id, parts.edition)
    report = report.but(
        skipped=await _skipped(step, report),
        memories=run.memories,
        models=await calls.models(db, run.id),
        usage=await calls.usage(db, run.id),
    )
    # All that the writers were shown is kept, so that a section can be taken up again.
    await evidence.hold(db, collections.report(run.id), {excerpt.source.id for excerpt in shown})
    restated = await step.load(Restated, task.restated) if task.restated else []
    sources = await run_sources.current(db, run)
    async with reports.locked(db, run.id) as shelf:  # The user may be editing at this moment.
        earlier, latest = await shelf.sentences(), await shelf.get()
        report = with_lasting_ids(report, earlier)
        if latest:
            ids = unused_ids(each.id for each in (*earlier, *report.claims))
            repeats = [sentence for each in restated for sentence in each.sentences]
            report = carried(
                latest, report, ids, sources, repeats, has_new_sources=run.brief.has_new_sources
            )
        if last and run.brief.refresh:
            report = report.but(changes=changes(last, report))
        version = await shelf.add(report, parts, digest(task.identity()))
    return Assembled(version=version, gaps=report.gaps, has_unchecked_edits=any(waiting(report)))


async def compose_answer(task: ComposeAnswer, step: Step) -> Answer:
    answer = await _answer(task, step)
    if asked := await answers.get(step.db, task.run_id, task.answer_id):
        step.outcome.records |= answers.record(asked.but(answer=answer))
    return answer


async def _answer(task: ComposeAnswer, step: Step) -> Answer:
    result = task.result
    if result.draft is None:
        gap = result.gaps[0]
        was_read = any(not each.failed for each in await _marks_behind(step))
        where = "the sources read" if was_read else "the passages that a search brought up"
        message = gap.detail or f"No answer was found in {where}."
        return Answer(
            message=message,
            has_failed=gap.kind == "failed",
            needs_attention=gap.kind == "needs_attention",
        )
    parts = ReportParts(outline=outline_of(step), results=(result,))
    report, _, shown = await _compose(step, parts, await drafts_of(step, [result]), task.language)
    await evidence.hold(step.db, collections.report(task.run_id), {e.source.id for e in shown})
    async with step.db.begin() as connection:
        await originals.keep(connection, task.run_id, (source.id for source in report.sources))
    return Answer(record=step.keep("answer", report.but(question=task.instruction)))


async def publish(task: Publish, step: Step) -> Nothing:
    db = step.db
    if task.format not in await reports.formats(db, task.run_id, task.version):
        report = await reports.get(db, task.run_id, task.version)
        if report is None:
            raise Rejected("The report has been deleted.")
        blob = step.brief.template if task.format == "docx" else None
        try:
            template = await library.get_blob(db, blob) if blob else None
            data = await in_thread(
                step.resources.printing, lambda: formats.publish(report, task.format, template)
            )
        except MastheadError as error:  # Fail only this format, and do not park the run.
            raise Rejected(str(error)) from None
        await reports.put_file(db, task.run_id, task.version, task.format, data)
    return Nothing()


async def load_fonts(task: LoadFonts, step: Step) -> Nothing:
    """Load the fonts while the sections are written, since Chinese ones may need a download."""
    if "pdf" in step.brief.formats:
        await in_thread(step.resources.printing, lambda: formats.warm(step.brief.language))
    return Nothing()


async def _compose(
    step: Step,
    parts: ReportParts,
    drafts: Sequence[Draft],
    language: str = "",
    limits: MergedLimits = _AS_WRITTEN,
) -> tuple[Report, ReportParts, Sequence[Excerpt]]:
    run = step.run
    shown = await excerpts_of(step, (passage for draft in drafts for passage in draft.evidence))
    found = await _marks_behind(step)
    by_part = {result.part: draft for result, draft in zip(parts.published, drafts, strict=True)}
    grid = None if ANSWER in by_part else await report_grids.grid_of(step)
    parts = parts.but(results=omissions.with_uncovered(step, parts.results, by_part, found, grid))
    report, parts = await in_thread(
        step.resources.checking,
        lambda: chief_editor.assemble(
            run.brief.but(language=language or run.brief.language),
            parts,
            [*map(limits.applied_to, drafts)],
            shown,
            trust_headings=run.outline_state == "edited",
        ),
    )
    report = report_grids.with_tables(report, parts, grid) if grid else report
    for_grid = await report_grids.places_read(step, grid) if grid else ()
    coverage = await marks.coverage(step, found, [*shown.values()], for_grid)
    report = report.but(
        run_id=run.id,
        sections=parts.naming(report.sections),
        date=run.started_on.isoformat(),
        one_page_sources=await evidence.with_one_page(step.db, [s.id for s in report.sources]),
        searches=await gate.as_sent(step, report.searches),
        coverage=coverage,
        sources_read=coverage.sources_read,
        limits_read_for=marks.has_read_for(found, drafts),
        reader_failures=len({each.stretch.source for each in found if each.failed}),
    )
    return report, parts, [*shown.values()]


async def _marks_behind(step: Step) -> list[Marks]:
    """The Reader's marks for this answer, or else for all versions of the report."""
    task, found = step.task, await marks.of_run(step)
    if isinstance(task, ComposeAnswer):
        return [each for each in found if each.job == marks.job_of(task)]
    return [each for each in found if each.job.isdecimal()]


async def _skipped(step: Step, report: Report) -> tuple[Skipped, ...]:
    db, run_id = step.db, step.run.id
    found = await steps.recorded_under(db, run_id, skipped_prefix(step.task.edition))
    pages = sorted(map(Skipped.model_validate, found), key=lambda page: page.name)
    given = await library.documents(db, collections.docs(run_id))
    kept = await library.documents(db, collections.library_for(step.brief))
    # Of a library's many files, one that was read in part matters only if the report rests on it.
    cited = {source.file for source in report.sources}
    documents = [*given, *(d for d in kept if d.state == "skipped" or d.name in cited)]
    documents = [d for d in documents if blocklist.FILE + d.name not in step.brief.excluded]
    files = [Skipped(name=d.name, reason=d.reason, partly=d.state == "indexed") for d in documents]
    return tuple(dict.fromkeys(skipped for skipped in (*files, *pages) if skipped.reason))
