"""Recalling, learning and tidying the memory."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import urlsplit

from activities.runtime import embedding, gate
from activities.runtime.asking import ask
from activities.runtime.step import Step, persistently
from activities.tasks.base import Nothing
from activities.tasks.remembering import (
    Recall,
    Recalled,
    Reflect,
    Remember,
    Tidied,
    Tidy,
)
from masthead.agents import reflector
from masthead.errors import NeedsAttention
from masthead.models.brief import DEFAULT_PROJECT
from masthead.models.profile import profile_for
from masthead.models.report import MemoryNote, Report
from masthead.providers.models.replies import parse_reply
from masthead.publishing.edits.checks import FAILED
from masthead.text import one_line
from memory import collections, erasure
from memory.coordination import cache
from memory.history import messages, reports, runs
from memory.recollection import forgetting, memories, memory_upkeep
from memory.sources import document_uses, evidence

RECALL_TOKENS = 500
WORKING_MEMORY_LIFETIME = timedelta(days=7)
_FINDINGS_REMEMBERED = 5
_MEMORIES_EMBEDDED_AT_ONCE = 64


async def recall(task: Recall, step: Step) -> Recalled:
    if not profile_for(step.brief).uses_lessons:
        return Recalled(memories=0)
    db, brief, model = step.db, step.brief, step.team.embedding
    question = one_line(brief.question, 2000)
    vector = None
    if model and await memories.any_for(db, brief.project):
        # Memories that were stored under another model, or none, get their vectors now.
        waiting = await memories.unembedded(db, model, _MEMORIES_EMBEDDED_AT_ONCE)
        known = await _vectors(step, [question, *(memory.text for memory in waiting)])
        vector = known.get(question)
        for memory in (memory for memory in waiting if memory.text in known):
            await memories.set_vector(db, memory.id, model, known[memory.text])
    found = await memories.recall(
        db, question, project=brief.project, model=model, vector=vector, token_budget=RECALL_TOKENS
    )
    notes = tuple(MemoryNote(id=m.id, tier=m.tier, kind=m.kind) for m in found)
    await runs.set_memories(db, step.run.id, notes)
    return Recalled(memories=len(notes))


async def remember(task: Remember, step: Step) -> Nothing:
    run = step.run
    report = await reports.get(step.db, run.id, task.version)
    if report and report.status == "complete":
        await memories.reward(step.db, [memory.id for memory in run.memories])
    files = await _files_behind(step, report)
    if report and run.outline and run.brief.project != DEFAULT_PROJECT and files is not None:
        title = f"“{report.title}” ({report.date})"
        headings = "; ".join(plan.heading for plan in run.outline.sections)
        sound = [claim for claim in report.claims if claim.status not in FAILED]
        findings = [claim for claim in sound if claim.key_finding] or sound
        texts: dict[memories.Kind, list[str]] = {
            "report": [f"{title} answered: {one_line(report.question, 300)}"],
            "decision": [one_line(f"{title} was planned as: {headings}", 600)],
            "finding": [one_line(f"{title} found: {c.text}", 600) for c in findings if c.passages],
        }
        await _vectors(step, [t for each in texts.values() for t in each[:_FINDINGS_REMEMBERED]])
        is_public = await _is_public(step)
        for kind, each in texts.items():
            await _add(step, kind, each[:_FINDINGS_REMEMBERED], files, is_public=is_public)
        await forgetting.forget_removed_files(step.db)  # One may have been removed meanwhile.
    return Nothing()


async def reflect(task: Reflect, step: Step) -> Recalled:
    if not profile_for(step.brief).uses_lessons:
        return Recalled(memories=0)
    run = step.run
    report = await reports.get(step.db, run.id, run.version) if run.version else None
    files = await _files_behind(step, report)
    if files is None:
        return Recalled(memories=0)
    store = partial(
        memories.add, step.db, run_id=run.id, files=files, is_public=await _is_public(step)
    )
    hosts = Counter(urlsplit(s.url).hostname for s in (report.sources if report else ()) if s.url)
    votes = [
        logged.envelope
        for logged in await messages.listing(step.db, run.id)
        if logged.envelope.type == "vote"
    ]
    # The Fact Checker quotes pages in its objections, so only its tally goes in.
    doubts = sum(len(v.content.splitlines()) for v in votes if v.sender == "fact_checker")
    objections = [v.content for v in votes if v.content and v.sender != "fact_checker"]
    plans = run.outline.sections if run.outline else ()

    async def read_lessons(text: str, record: str) -> list[str]:
        return reflector.lessons_of(parse_reply(text, reflector.Lessons), record)

    prompt = partial(
        reflector.prompt,
        outcome=f"{task.status}; the Fact Checker failed {doubts} claims. {run.message}",
        queries=[query for plan in plans for query in plan.queries],
        cited=[f"{host} ({count} pages)" for host, count in hosts.most_common()],
        objections=objections,
    )
    lessons = await ask(
        step, lambda briefing: (built := prompt(briefing), built.user), read_lessons
    )
    for lesson in lessons:  # They get their vectors when they are first recalled.
        add = partial(store, tier="long-term", kind="lesson", text=lesson)
        await persistently(partial(add, project=run.brief.project))
    await persistently(partial(forgetting.forget_removed_files, step.db))
    return Recalled(memories=len(lessons))


async def tidy(task: Tidy, step: Step) -> Tidied:
    db = step.db
    counts = (await memory_upkeep.upkeep(db, datetime.now(UTC)))._asdict()
    # A run that can still be resumed keeps everything that it has read.
    for run_id in await runs.complete_for(db, WORKING_MEMORY_LIFETIME):
        await evidence.release(db, collections.run(run_id))
    counts["cache entries"] = await cache.expire(db)
    await erasure.drop_unclaimed_documents(db, WORKING_MEMORY_LIFETIME)
    counts["sources"] = await evidence.sweep(db, WORKING_MEMORY_LIFETIME)
    return Tidied(counts=counts)


async def _vectors(step: Step, texts: list[str]) -> dict[str, list[float]]:
    try:
        return await embedding.vector_of(step, texts)
    except NeedsAttention:  # Memory works by keywords too, and a section will report the fault.
        return {}


async def _files_behind(step: Step, report: Report | None) -> list[str] | None:
    """The keys of the documents that the run used. None if the report cites a removed one."""
    stored = await document_uses.of_run(step.db, step.run.id, step.brief.project)
    cited = {s.file for s in (report.sources if report else ()) if s.kind == "document"}
    return list(stored) if cited <= set(stored.values()) else None


async def _is_public(step: Step) -> bool:
    """Whether all that the run learned came from the public web."""
    return step.brief.web and not (await gate.exposure_of(step)).is_strict


async def _add(
    step: Step, kind: memories.Kind, texts: list[str], files: list[str], *, is_public: bool
) -> None:
    known = await _vectors(step, texts)
    for text in texts:
        await memories.add(
            step.db,
            tier="short-term",
            kind=kind,
            text=text,
            project=step.brief.project,
            run_id=step.run.id,
            files=files,
            is_public=is_public,
            model=step.team.embedding if text in known else None,
            vector=known.get(text),
        )
