"""The steps of an extractive run, in which the model picks sentences and writes none."""

from contextlib import suppress

from activities.handlers.tools import query_documents
from activities.runtime import exclusions, pools
from activities.runtime.asking import ask
from activities.runtime.assignments import assignment_of, excerpts_of
from activities.runtime.step import Step
from activities.tasks.extracting import (
    ChoosePassages,
    Extract,
    PickSentences,
    SplitQuestion,
    Translate,
)
from activities.tasks.ranking import Evidence
from masthead.agents import given_shapes
from masthead.agents.briefing import Briefing
from masthead.agents.small import picking, planning, translating
from masthead.agents.small.quoting import Quote, quotes_of
from masthead.errors import Rejected
from masthead.models.draft import Draft
from masthead.models.outline import Outline
from masthead.models.profile import tokens_to_pick_from
from masthead.models.prompt import Prompt
from masthead.providers.models.replies import parse_reply
from masthead.ranking.selection import in_turns
from memory import collections
from memory.sources import document_tables, evidence

_CANDIDATES = 30  # Passages for each query.
_DOCUMENTS_SAMPLED = 10  # To see which language the documents are in.


async def split_question(task: SplitQuestion, step: Step) -> Outline:
    brief, documents = step.brief, (await pools.documents_of(step))[:_DOCUMENTS_SAMPLED]
    openings = [e for each in documents for e in await evidence.passages_of(step.db, each.id, 1)]
    revised = task.previous if task.feedback else None
    most = max(brief.sections, len(revised.sections) + 1) if revised else brief.sections

    def build(briefing: Briefing) -> tuple[Prompt, None]:
        changes = task.previous, task.feedback
        return planning.prompt(briefing, most, openings, *changes), None

    async def read(text: str, _: None) -> Outline:
        plan = parse_reply(text, planning.Plan).as_the_editors(most)
        return given_shapes.outline_for(brief, plan, task.previous, is_revised=bool(task.feedback))

    return await ask(step, build, read)


async def choose_passages(task: ChoosePassages, step: Step) -> Evidence:
    """The best passages for each query, and the sums of the table columns that they speak of."""
    search = await pools.open_pool_search(step, task.pool)
    asked = dict.fromkeys([*task.pool.questions, *task.pool.queries])
    ranked = [await search.search(text, _CANDIDATES) for text in asked]
    best = in_turns(ranked, token_budget=tokens_to_pick_from(assignment_of(task, step).words))
    chosen = [excerpt.passage for excerpt in best]
    held = collections.documents_for(step.run.id, step.brief)
    tables = await document_tables.listed(step.db, held, await exclusions.withdrawn_sources(step))
    for sql in picking.sums(tables, " ".join([*asked, *(each.text for each in chosen)])):
        with suppress(Rejected):
            reading = await query_documents(sql, step)
            await evidence.save(step.db, reading, [collections.run(step.run.id)])
            chosen[:0] = reading.passages
    return Evidence(passages=tuple(passage.id for passage in chosen))


async def pick_sentences(task: PickSentences, step: Step) -> Extract:
    assignment, offered = assignment_of(task, step), await excerpts_of(step, task.passages)
    known = {e.passage.id: e for e in await evidence.neighbours(step.db, list(offered))} | offered
    usable = [quote for quote in quotes_of(known.values()) if quote.stands_alone]
    quotes = [quote for each in offered.values() for quote in usable if quote.excerpt is each]
    if not quotes:
        return Extract()
    foreign = {key for key, e in known.items() if translating.other_language(e, step.language)}
    # A library file may be removed while the run is stopped. The draft must still open.
    sources = {excerpt.source.id for excerpt in offered.values()}
    await evidence.hold(step.db, collections.report(step.run.id), sources)

    async def read(text: str, shown: list[Quote]) -> Extract:
        numbers = dict.fromkeys(parse_reply(text, picking.Picks).sentences)
        picked = [shown[number - 1] for number in numbers if 0 < number <= len(shown)]
        draft = picking.draft_of(picked[: picking.most_picks(assignment)], quotes, step.language)
        ids = tuple(each.id for each in draft.statements if foreign.intersection(each.passages))
        return Extract(draft=step.keep("draft", draft), foreign=ids) if picked else Extract()

    return await ask(step, lambda briefing: picking.prompt(briefing, assignment, quotes), read)


async def translate(task: Translate, step: Step) -> Extract:
    (draft,) = await step.load(Draft, task.draft)
    sentences = [each for each in draft.statements if each.id in task.statements]

    async def read(text: str, _: None) -> Extract:
        reply = parse_reply(text, translating.schema(sentences)).model_dump()
        return Extract(draft=step.keep("draft", translating.with_translations(draft, reply)))

    return await ask(step, lambda briefing: (translating.prompt(briefing, sentences), None), read)
