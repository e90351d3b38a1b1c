"""The Copy Editor's pass over the body. What it writes is checked like the rest."""

from collections.abc import Sequence

from activities.handlers.drafting import card_of
from activities.runtime.asking import ask
from activities.runtime.assignments import drafts_of, excerpts_of, outline_of
from activities.runtime.step import Step, in_thread
from activities.tasks.editing import AdoptEdits, EditBody, EditedBody, ProposedEdits
from masthead.agents import copy_editor
from masthead.agents.briefing import Briefing
from masthead.checking.proof import Edit, Edits, Proof
from masthead.models.draft import Draft
from masthead.models.parts import SectionResult
from masthead.models.prompt import Prompt
from masthead.providers.models.replies import parse_reply


async def edit_body(task: EditBody, step: Step) -> ProposedEdits:
    proof, brief = await _proof(step, task.results), step.brief
    evidence = await excerpts_of(step, proof.whole.evidence)
    headings = {part: part.plan_in(outline_of(step)).heading for part in proof.parts}
    instruction = brief.redo.instruction[:2000] if brief.redo else ""
    lines = await in_thread(
        step.resources.checking,
        lambda: copy_editor.lines_of(proof, brief.language, task.redone),
    )

    def build(briefing: Briefing) -> tuple[Prompt, set[int]]:
        return copy_editor.prompt(briefing, lines, headings, instruction=instruction)

    async def read(text: str, open_to: set[int]) -> tuple[list[Edit], Draft]:
        patches = copy_editor.patches_of(parse_reply(text, copy_editor.CopyEdit))
        edits = proof.read(patches, open_to)
        return edits, await in_thread(step.resources.checking, lambda: proof.tried(edits, evidence))

    edits, trial = await ask(step, build, read)
    return ProposedEdits(
        edits=step.keep("edits", Edits(edits=tuple(edits))), trial=card_of(step, trial)
    )


async def adopt_edits(task: AdoptEdits, step: Step) -> EditedBody:
    proof = await _proof(step, task.results)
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
    return EditedBody(
        results=tuple(r.but(draft=kept.get(r.part, r.draft)) for r in task.results),
        limits=step.keep("limits", outcome.limits) if outcome.limits.wording else None,
    )


async def _proof(step: Step, results: Sequence[SectionResult]) -> Proof:
    parts = [result.part for result in results if result.draft]
    return Proof.of(dict(zip(parts, await drafts_of(step, results), strict=True)))
