"""Planning the report."""

from collections.abc import Sequence

from activities.handlers.tools import schemas
from activities.runtime import gate
from activities.runtime.asking import ask
from activities.runtime.assignments import excerpts_of
from activities.runtime.pools import documents_of
from activities.runtime.step import Step
from activities.tasks.planning import Clarify, PlanReport, Queried, Reconsider, Reconsidered
from activities.tasks.searching import Snippets
from masthead.agents import clarifier, editor, given_shapes, second_thoughts
from masthead.agents.briefing import Briefing, fitting
from masthead.models.evidence import Source
from masthead.models.grid import MAX_ROWS
from masthead.models.outline import Outline
from masthead.models.prompt import Prompt
from masthead.providers.models.replies import parse_reply
from masthead.ranking import budgets
from masthead.text import one_line
from memory.recollection import memories
from memory.sources import extents


async def clarify(task: Clarify, step: Step) -> Queried:
    async def read(text: str, _: None) -> Queried:
        return Queried(questions=clarifier.questions_of(parse_reply(text, clarifier.Doubts)))

    return await ask(step, lambda briefing: (clarifier.prompt(briefing), None), read)


async def plan_report(task: PlanReport, step: Step) -> Outline:
    brief = step.brief
    survey = await _survey(task, step)
    means = editor.Means(brief.web, await documents_of(step), await schemas(step))
    fits_a_grid = await _documents_fit_a_grid(step, means.documents)
    recalled = await memories.by_id(step.db, [memory.id for memory in step.run.memories])
    await gate.note_origin_of_outline(step, task.passages, task.snippets)

    def build(briefing: Briefing) -> tuple[Prompt, None]:
        prompt = editor.prompt(
            briefing,
            sections=brief.sections,
            depth=brief.depth,
            survey=survey,
            lessons=[m.text for m in recalled if m.kind != "preference"],
            means=means,
            previous=task.previous,
            feedback=task.feedback,
            flaw=task.flaw,
            shape=given_shapes.demands(brief, is_revised=bool(task.feedback)),
        )
        return prompt, None

    async def read(text: str, _: None) -> Outline:
        text = editor.without_quoted([memory.text for memory in recalled], text)
        reply = parse_reply(text, editor.Plan)
        reply = reply if fits_a_grid else editor.without_grid_of_documents(reply)
        return given_shapes.outline_for(brief, reply, task.previous, is_revised=bool(task.feedback))

    return await ask(step, build, read)


async def reconsider(task: Reconsider, step: Step) -> Reconsidered:
    excerpts = list((await excerpts_of(step, task.passages)).values())

    async def read(text: str, _: None) -> Reconsidered:
        return Reconsidered(flaw=one_line(parse_reply(text, second_thoughts.Thoughts).flaw, 600))

    found = await ask(
        step, lambda b: (second_thoughts.prompt(b, task.outline, excerpts), None), read
    )
    if found.flaw:
        step.say("note", f"Planning again. {found.flaw}")
    return found


async def _documents_fit_a_grid(step: Step, documents: Sequence[Source]) -> bool:
    """A grid reads every document whole, so it must stay within a limit that `--read` gave."""
    limit = step.brief.read
    if not 1 < len(documents) <= MAX_ROWS:
        return False
    if not isinstance(limit, int):
        return True
    return sum((await extents.tokens_of(step.db, [d.id for d in documents])).values()) <= limit


async def _survey(task: PlanReport, step: Step) -> list[str]:
    excerpts = (await excerpts_of(step, task.passages)).values()
    passages = [f"{e.source.title}: {e.passage.text}" for e in excerpts]
    hits = [line for each in await step.load(Snippets, *task.snippets) for line in each.lines]
    hits = [one_line(line, 320) for line in hits]
    hits = hits[: fitting(hits, budgets.for_the_editor(step.brief))]
    return [*hits[:3], *passages, *hits[3:]]
