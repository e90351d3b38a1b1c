"""The panel's votes, and the Arbiter's rulings."""

from activities.handlers.drafting import card_of
from activities.runtime import gate, omissions
from activities.runtime.asking import ask
from activities.runtime.assignments import assignment_of, draft_with_evidence, excerpts_of
from activities.runtime.step import Step, in_thread
from activities.tasks.reviewing import Arbitrate, Checked, CheckFacts, JoinChecks, Review, Ruling
from masthead.agents import arbiter, fact_checker, reviewer
from masthead.agents.briefing import Briefing
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.draft import Draft
from masthead.models.messages import Vote
from masthead.models.prompt import Prompt
from masthead.providers.models.replies import parse_reply
from masthead.text import one_line


async def check_facts(task: CheckFacts, step: Step) -> Checked:
    draft, evidence = await draft_with_evidence(step, task.draft)

    def build(briefing: Briefing) -> tuple[Prompt, fact_checker.Shown]:
        return fact_checker.prompt(briefing, draft, evidence, task.call, task.calls)

    async def read(text: str, shown: fact_checker.Shown) -> Draft:
        reply = parse_reply(text, fact_checker.FactCheck)
        return await in_thread(step.resources.checking, lambda: fact_checker.marked(shown, reply))

    return _checked(step, await ask(step, build, read))


async def join_checks(task: JoinChecks, step: Step) -> Checked:
    return _checked(step, fact_checker.joined(await step.load(Draft, *task.drafts)))


def _checked(step: Step, draft: Draft) -> Checked:
    card, vote = card_of(step, draft), fact_checker.vote(draft)
    if not card.unchecked:
        _cast(step, vote)
    return Checked(draft=card, vote=vote.but(objections=vote.objections[: reviewer.MAX_OBJECTIONS]))


async def review(task: Review, step: Step) -> Vote:
    assignment = assignment_of(task, step)
    (draft,) = await step.load(Draft, task.draft)
    specialist = next((s for s in step.team.specialists if s.name == task.member), None)
    is_first_reading = task.part and task.part.number and not (specialist or task.earlier)
    unused = await omissions.unused_findings(step, assignment, draft) if is_first_reading else []

    def build(briefing: Briefing) -> tuple[Prompt, None]:
        return reviewer.prompt(
            briefing, assignment, draft, specialist=specialist, earlier=task.earlier, unused=unused
        ), None

    async def read(text: str, _: None) -> Vote:
        return reviewer.vote_of(parse_reply(text, reviewer.Opinion), task.member, draft)

    vote = await ask(step, build, read)
    _cast(step, vote)
    return vote


async def arbitrate(task: Arbitrate, step: Step) -> Ruling:
    assignment = assignment_of(task, step)
    (draft,) = await step.load(Draft, task.draft)
    found = await excerpts_of(step, (p for p in task.independent if p not in draft.evidence))
    independent = list(found.values()) if task.searched else None

    def build(briefing: Briefing) -> tuple[Prompt, None]:
        return arbiter.prompt(
            briefing, assignment, draft, task.votes, independent=independent
        ), None

    async def read(text: str, _: None) -> Ruling:
        judgement = parse_reply(text, arbiter.Judgement)
        reason, query = one_line(judgement.reason, 500), one_line(judgement.query, 380)
        if judgement.ruling == "investigate" and (task.searched or not query):
            return Ruling(ruling="uphold", reason=reason)
        return Ruling(ruling=judgement.ruling, reason=reason, query=query)

    ruling = await ask(step, build, read)
    gate.note_origin(
        step, filter(None, [ruling.query]), (p for s in draft.statements for p in s.passages)
    )
    search = f"\nSearch: {ruling.query}" if ruling.ruling == "investigate" else ""
    step.say("ruling", ruling.reason + search, to="panel", verdict=ruling.ruling)
    return ruling


def _cast(step: Step, vote: Vote) -> None:
    reasons = "\n".join(reviewer.show_objections(vote.objections))
    step.say("vote", reasons, to=CHIEF_EDITOR.id, verdict=vote.verdict)
