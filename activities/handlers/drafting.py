"""Writing and revising. Whatever a model writes is checked in code before it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from activities.runtime import exclusions, gate
from activities.runtime.asking import ask
from activities.runtime.assignments import (
    LONGEST_SECTION_WORDS,
    assignment_of,
    draft_with_evidence,
    edited_drafts_of,
    excerpts_of,
    outline_of,
)
from activities.runtime.step import Step, in_thread
from activities.tasks.drafting import (
    Distil,
    Distilled,
    DraftCard,
    OpenQuestion,
    Revise,
    SumUp,
    Write,
)
from masthead.agents import distiller, fact_checker, researcher, reviser, writer
from masthead.agents.briefing import Assignment, Briefing, length_in, lines
from masthead.checking.claims import assumptions_of, check_draft, results_of
from masthead.checking.settling import settle
from masthead.drafts.limits import looked_up, open_limits, with_limits
from masthead.drafts.markup import apply_patches, draft_words, parse_draft
from masthead.errors import SpoiledReply
from masthead.models.base import Frozen
from masthead.models.brief import WORDS_PER_SECTION
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.messages import Objection
from masthead.models.parts import ANSWER, SectionResult
from masthead.models.prompt import Prompt
from masthead.providers.models.replies import parse_reply
from masthead.text import estimate_tokens, one_line
from memory import collections
from memory.sources.evidence import hold

LENGTH_TOLERANCE = 0.15
_BORROWED_PASSAGES = 20
_EVIDENCE_TOKENS_PER_WORD, _MOST_GROWTH = 6, 2.5


class DistilledNotes(Frozen):
    by_passage: dict[str, str]


async def write(task: Write, step: Step) -> DraftCard:
    assignment = assignment_of(task, step)
    notes = (await step.load(DistilledNotes, task.notes))[0].by_passage if task.notes else {}
    built_on = await edited_drafts_of(step, task.builds_on, with_failed=task.part == ANSWER)
    found = [writer.findings_of(draft) for draft in built_on]
    share = _BORROWED_PASSAGES // max(1, len(found)) + 1
    borrowed = [list(_cited(each))[:share] for each in found]
    # Interleave the lists, so that a small context window still holds some of each.
    mixed = [passage for lap in zip_longest(task.passages, *borrowed) for passage in lap if passage]
    evidence = await excerpts_of(step, [*mixed, *notes])
    withdrawn = await exclusions.withdrawn(step, evidence.values())
    evidence = {key: excerpt for key, excerpt in evidence.items() if key not in withdrawn}
    await _keep_sources(step, list(evidence.values()))
    excerpts = [
        e.but(passage=e.passage.but(text=notes[key])) if key in notes else e
        for key, e in evidence.items()
    ]
    assignment = replace(assignment, most_words=_most_words(task, step, assignment, excerpts))
    earlier = await _earlier_text(step, task.earlier)
    report = _as_read(step, task.builds_on, built_on) if task.part == ANSWER else ""

    def build(briefing: Briefing) -> tuple[Prompt, list[str]]:
        prompt, shown = researcher.prompt(
            briefing,
            assignment,
            excerpts,
            findings="" if report else "\n".join(s.text for each in found for s in each),
            report=report,
            earlier=earlier,
        )
        return prompt, [excerpt.passage.id for excerpt in shown]

    async def read(text: str, shown: list[str]) -> Draft:
        return await _first_draft(step, text, shown, evidence, built_on, task.instruction)

    draft = await ask(step, build, read, stream=True)
    if task.part == ANSWER:
        return _propose(step, draft)
    return _propose(step, draft, _shortfalls(draft, assignment, step.brief.language))


async def sum_up(task: SumUp, step: Step) -> DraftCard:
    assignment, outline = assignment_of(task, step), outline_of(step)
    drafts = [*map(settle, await edited_drafts_of(step, task.findings))]
    earlier = await _earlier_text(step, task.earlier)
    headings = [result.part.plan_in(outline).heading for result in task.findings]
    sections = list(zip(headings, drafts, strict=True))
    cited = [passage for draft in drafts for passage in _cited(writer.findings_of(draft))]
    evidence = await excerpts_of(step, cited)

    def build(briefing: Briefing) -> tuple[Prompt, list[str]]:
        return writer.prompt(briefing, assignment, sections, earlier=earlier)

    async def read(text: str, shown: list[str]) -> Draft:
        return await _first_draft(step, text, shown, evidence, drafts, task.instruction)

    return _propose(step, await ask(step, build, read, stream=True))


async def revise(task: Revise, step: Step) -> DraftCard:
    assignment = assignment_of(task, step)
    draft, evidence = await draft_with_evidence(step, task.draft, task.independent + task.found)
    await _keep_sources(step, [evidence[passage] for passage in task.found])
    objections = reviser.objections_to(draft, task.objections)

    def build(briefing: Briefing) -> tuple[Prompt, None]:
        return reviser.prompt(
            briefing,
            assignment,
            draft,
            objections,
            evidence,
            independent=task.independent,
            found=task.found,
        ), None

    async def read(text: str, _: None) -> Draft:
        patches = reviser.patches_of(parse_reply(text, reviser.Revision))
        if task.only_faults:
            patches = [p for p in patches if p.id in {each.statement for each in objections}]
        patched = apply_patches(looked_up(draft) if task.found else draft, patches)
        patched = with_limits(patched, outline_of(step).title)
        return await in_thread(step.resources.checking, lambda: check_draft(patched, evidence))

    revised = await ask(step, build, read)
    before = {statement.id for statement in draft.statements}
    new = [f"S{s.id}: {s.text}" for s in revised.statements if s.id not in before]
    gone = before - {statement.id for statement in revised.statements}
    summary = f"Replaced {len(gone)} sentences with {len(new)}."
    step.say("revision", "\n".join([summary, *new]), to="panel")
    return card_of(step, revised)


async def distil(task: Distil, step: Step) -> Distilled:
    assignment = assignment_of(task, step)
    excerpts = list((await excerpts_of(step, task.passages)).values())

    async def read(text: str, _: None) -> dict[str, str]:
        return distiller.notes_of(parse_reply(text, distiller.Notes), excerpts)

    notes = await ask(step, lambda b: (distiller.prompt(b, assignment, excerpts), None), read)
    return Distilled(notes=step.keep("notes", DistilledNotes(by_passage=notes)))


def card_of(step: Step, draft: Draft, shortfalls: Sequence[Objection] = ()) -> DraftCard:
    failing = [statement for statement in draft.statements if statement.fault or statement.doubt]
    gate.note_origin(step, (limit.search for limit in open_limits(draft)), draft.evidence)
    return DraftCard(
        id=step.keep("draft", draft),
        words=draft_words(draft),
        sound=sum(statement.is_claim for statement in settle(draft).statements),
        failing=len(failing),
        unchecked=len(fact_checker.unchecked(draft)),
        unanswered=len(fact_checker.unchecked(draft)) - len(fact_checker.waiting(draft)),
        shortfalls=tuple(shortfalls),
        open=tuple(
            OpenQuestion(text=one_line(limit.text, 300), search=limit.search)
            for limit in open_limits(draft)
        ),
    )


def _most_words(task: Write, step: Step, assignment: Assignment, shown: Sequence[Excerpt]) -> int:
    """Where the user gave no length, a section may grow with its evidence."""
    brief = step.brief
    if task.part == ANSWER or brief.words or brief.words_per_section != WORDS_PER_SECTION:
        return 0
    tokens = sum(estimate_tokens(excerpt.passage.text) for excerpt in shown)
    words = min(tokens / _EVIDENCE_TOKENS_PER_WORD, assignment.words * _MOST_GROWTH)
    return max(assignment.words, int(round(min(words, LONGEST_SECTION_WORDS), -2)))


async def _earlier_text(step: Step, draft_id: str | None) -> str:
    drafts = await step.load(Draft, draft_id) if draft_id else []
    return "\n".join(statement.text for draft in drafts for statement in settle(draft).statements)


async def _keep_sources(step: Step, excerpts: Sequence[Excerpt]) -> None:
    """Keep these sources, so the draft still opens if its files leave the library."""
    if sources := {excerpt.source.id for excerpt in excerpts}:
        await hold(step.db, collections.report(step.run.id), sources)


async def _first_draft(
    step: Step,
    text: str,
    shown: Sequence[str],
    evidence: Mapping[str, Excerpt],
    built_on: Sequence[Draft],
    instruction: str,
) -> Draft:
    """Parse and check a first draft, with the results and assumptions of those it builds on."""
    results, brief = results_of(built_on), step.brief
    own = brief.outline.but(front_matter=()).text if brief.outline else ""
    more = await excerpts_of(step, (p for r in results for p in r.passages if p not in shown))
    written = with_limits(parse_draft(text, shown), outline_of(step).title).but(
        evidence=(*shown, *more),
        results=results,
        assumptions=assumptions_of(built_on),
        findings=tuple(
            s.text for draft in built_on for s in settle(draft).statements if s.is_claim
        ),
        language=step.language,
        brief=lines(brief.question, *brief.guidelines, own, instruction, str(step.run.started_on)),
        headings=tuple(plan.heading for plan in outline_of(step).sections),
    )
    draft = await in_thread(
        step.resources.checking, lambda: check_draft(written, {**evidence, **more})
    )
    if not any(s.is_claim or s.kind == "limit" for s in draft.statements):
        raise SpoiledReply("The draft has no whole sentence.")
    return draft


def _propose(step: Step, draft: Draft, shortfalls: Sequence[Objection] = ()) -> DraftCard:
    """Store a first draft, and tell the panel of it."""
    card = card_of(step, draft, shortfalls)
    claims = sum(s.is_claim for s in draft.statements)
    faults = [f"S{s.id} fails in code: {s.fault}" for s in draft.statements if s.fault]
    size = f"A draft of {length_in(card.words, step.brief.language)}, with {claims} claims."
    step.say("proposal", lines(size, *faults), to="panel", draft=card.id)
    return card


def _shortfalls(draft: Draft, assignment: Assignment, language: str) -> list[Objection]:
    """Objections to a draft that is too long or lacks its table.

    A short draft draws none, since a writer that is asked for more would only pad it.
    """
    words, problems = draft_words(draft), []
    most = max(assignment.words, assignment.most_words)
    if words > most * (1 + LENGTH_TOLERANCE):
        excess = length_in(words - most, language)
        problems.append(f"It is too long by {excess}. Delete what matters least.")
    if assignment.plan.needs_table and not any(s.kind == "row" for s in draft.statements):
        problems.append("It needs a table that sets the things compared side by side.")
    return [Objection(problem=problem) for problem in problems]


def _as_read(step: Step, parts: Sequence[SectionResult], drafts: Sequence[Draft]) -> str:
    """The published report, as the text that the user's question may be about."""
    lines = []
    for each, draft in zip(parts, drafts, strict=True):
        number, heading = each.part.place, each.part.plan_in(outline_of(step)).heading
        heading = f"{number}. {heading}" if number else heading
        lines += [f"## {heading}", *(s.text for s in settle(draft).statements if s.kind != "limit")]
    return "\n".join(lines)


def _cited(statements: Sequence[Statement]) -> dict[str, None]:
    return dict.fromkeys(passage for statement in statements for passage in statement.passages)
