"""The edit of the whole report. What it writes is checked like the rest."""

from collections.abc import Sequence

from activities.handlers.drafting import card_of
from activities.handlers.publishing import report_of
from activities.runtime.asking import ask
from activities.runtime.assignments import drafts_of, excerpts_of, outline_of
from activities.runtime.step import Step, in_thread
from activities.tasks.base import Nothing
from activities.tasks.editing import (
    AdoptEdits,
    Contender,
    EditedReport,
    EditReport,
    Fingerprint,
    ProposedEdits,
    TakeFingerprint,
    TypesetAhead,
)
from masthead.agents import copy_editor, fact_checker
from masthead.agents.briefing import Briefing
from masthead.checking.settling import settle, stale
from masthead.drafts.proof import Edit, Edits, MergedLimits, Proof
from masthead.models.draft import Draft
from masthead.models.parts import FRAMING, ReportParts, SectionResult
from masthead.models.prompt import Prompt
from masthead.providers.models.replies import parse_reply
from masthead.publishing import formats
from masthead.publishing.pdf import typesetting
from memory.history import reports


async def take_fingerprint(task: TakeFingerprint, step: Step) -> Fingerprint:
    drafts = await _drafts_by_part(step, task.results, task.contenders)
    summaries = [
        (drafts[contender.result.part], await drafts_of(step, contender.rests_on))
        for contender in task.contenders
        if contender.rests_on
    ]

    def take() -> Fingerprint:
        body = [settle(draft) for part, draft in drafts.items() if part not in FRAMING]
        if any(stale(summary, before, body) for summary, before in summaries):
            return Fingerprint()
        return Fingerprint(value=Proof.of(drafts).fingerprint())

    return await in_thread(step.resources.checking, take)


async def edit_report(task: EditReport, step: Step) -> ProposedEdits:
    proof = Proof.of(await _drafts_by_part(step, task.results, task.contenders))
    plans = outline_of(step).sections
    evidence = await excerpts_of(step, proof.whole.evidence)
    headings = {
        part: part.title() if part in FRAMING else plans[int(part) - 1].heading
        for part in proof.parts
    }
    lines = await in_thread(
        step.resources.checking,
        lambda: copy_editor.lines_of(proof, step.brief.language, task.redone),
    )

    def build(briefing: Briefing) -> tuple[Prompt, set[int]]:
        return copy_editor.prompt(briefing, lines, headings, instruction=task.instruction)

    async def read(text: str, open_to: set[int]) -> tuple[list[Edit], Draft]:
        patches = copy_editor.patches_of(parse_reply(text, copy_editor.CopyEdit))
        edits = proof.read(patches, open_to)
        return edits, await in_thread(step.resources.checking, lambda: proof.tried(edits, evidence))

    edits, trial = await ask(step, build, read)
    return ProposedEdits(
        edits=step.keep("edits", Edits(edits=tuple(edits))), trial=card_of(step, trial)
    )


async def typeset_ahead(task: TypesetAhead, step: Step) -> Nothing:
    on_trial = [task.trial, *(contender.result.draft for contender in task.contenders)]
    trials = await step.load(Draft, *filter(None, on_trial))
    # The words that the Fact Checker points at would be printed, and cannot be foreseen.
    if typesetting.is_busy() or any(
        s.needs_quote for t in trials for s in fact_checker.unchecked(t)
    ):
        return Nothing()
    drafts, limits = await _drafts_by_part(step, task.results, task.contenders), MergedLimits()
    if task.edits:
        (proposed,) = await step.load(Edits, task.edits)
        proof, trial = Proof.of(drafts), _as_if_passed(trials[0])
        outcome = await in_thread(
            step.resources.checking, lambda: proof.settled(proposed.edits, trial)
        )
        drafts, limits = drafts | outcome.drafts, outcome.limits
    parts = ReportParts(edition=task.edition, outline=outline_of(step), results=task.results)
    report, _, _ = await report_of(step, parts, [*drafts.values()], limits)
    report = report.but(version=await reports.next_version(step.db, task.run_id))
    await in_thread(step.resources.printing, lambda: formats.publish(report, "pdf"))
    return Nothing()


async def adopt_edits(task: AdoptEdits, step: Step) -> EditedReport:
    proof = Proof.of(await _drafts_by_part(step, task.results))
    (proposed,) = await step.load(Edits, task.edits)
    (trial,) = await step.load(Draft, task.trial)
    outcome = await in_thread(step.resources.checking, lambda: proof.settled(proposed.edits, trial))

    def worded(edit: Edit) -> str:
        was = " ".join(proof.by_id[number].text for number in edit.replaces)
        return " ".join(statement.text for statement in edit.new) or f"Cut: {was}"

    told = [
        f"Edits to the whole report: {len(outcome.made)} made, {len(outcome.set_aside)} set aside.",
        *map(worded, outcome.made),
        *(f"Set aside. {reason} {worded(edit)}" for edit, reason in outcome.set_aside),
    ]
    step.say("revision", "\n".join(told))
    kept = {part: step.keep("draft", draft) for part, draft in outcome.drafts.items()}
    return EditedReport(
        results=tuple(r.but(draft=kept.get(r.part, r.draft)) for r in task.results),
        limits=step.keep("limits", outcome.limits) if outcome.limits.wording else None,
    )


async def _drafts_by_part(
    step: Step, results: Sequence[SectionResult], contenders: Sequence[Contender] = ()
) -> dict[str, Draft]:
    """Those of `contenders` are as their sections will file them, if they pass."""
    parts = [result.part for result in results if result.draft]
    drafts = dict(zip(parts, await drafts_of(step, results), strict=True))
    for part in (contender.result.part for contender in contenders):
        passed = _as_if_passed(drafts[part])
        drafts[part] = settle(passed) if part in FRAMING else passed
    return drafts


def _as_if_passed(draft: Draft) -> Draft:
    waiting = {statement.id for statement in fact_checker.unchecked(draft)}
    passed = (s.but(fact_checked=True) if s.id in waiting else s for s in draft.statements)
    return draft.but(statements=tuple(passed))
