"""Planning the report."""

from activities.handlers.searching import Snippets
from activities.runtime.asking import ask
from activities.runtime.assignments import excerpts_of
from activities.runtime.step import Step
from activities.tasks.planning import Clarify, PlanReport, Queried
from masthead.agents import clarifier, editor
from masthead.agents.briefing import Briefing
from masthead.models.outline import Outline
from masthead.models.prompt import Prompt
from masthead.providers.replies import parse_reply


async def clarify(task: Clarify, step: Step) -> Queried:
    async def read(text: str, _: None) -> Queried:
        return Queried(questions=clarifier.questions_of(parse_reply(text, clarifier.Doubts)))

    return await ask(step, lambda briefing: (clarifier.prompt(briefing), None), read)


async def plan_report(task: PlanReport, step: Step) -> Outline:
    brief = step.brief
    excerpts = (await excerpts_of(step, task.passages)).values()
    survey = [f"{e.source.title}: {e.passage.text}" for e in excerpts]
    found = [line for each in await step.load(Snippets, *task.snippets) for line in each.lines]
    survey = [*found[:3], *survey, *found[3:]]

    def build(briefing: Briefing) -> tuple[Prompt, bool]:
        prompt = editor.prompt(
            briefing,
            sections=brief.sections,
            depth=brief.depth,
            survey=survey,
            lessons=[m.text for m in step.run.memories if m.kind != "preference"],
            previous=task.previous,
            feedback=task.feedback,
        )
        return prompt, briefing.small

    async def read(text: str, small: bool) -> Outline:
        reply = parse_reply(text, editor.SmallPlan) if small else parse_reply(text, editor.Plan)
        return editor.outline_of(reply, brief.question, brief.sections, brief.depth)

    return await ask(step, build, read)
