"""The steps of an extractive run, in which the model picks sentences and writes none."""

from contextlib import suppress

from activities.handlers.tools import query_documents
from activities.runtime import pools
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
from masthead.agents import editor
from masthead.agents.small import picking, planning, translating
from masthead.agents.small.quoting import Quote, quotes_of
from masthead.errors import Rejected
from masthead.models.draft import Draft
from masthead.models.outline import Outline
from masthead.models.profile import tokens_to_pick_from
from masthead.providers.models.replies import parse_reply
from masthead.ranking.selection import in_turns
from memory import collections
from memory.sources import document_tables, evidence

_CANDIDATES = 30  # Passages for each query.


async def split_question(task: SplitQuestion, step: Step) -> Outline:
    brief, survey = step.brief, list((await excerpts_of(step, task.passages)).values())
    for document in [] if survey else (await pools.documents_of(step))[:_CANDIDATES]:
        survey += await evidence.passages_of(step.db, document.id, 1)  # To show its language.

    async def read(text: str, _: None) -> Outline:
        plan = parse_reply(text, planning.Plan).as_the_editors()
        return editor.outline_of(plan, brief.question, brief.sections, brief.depth)

    return await ask(
        step,
        lambda b: (planning.prompt(b, brief.sections, survey, task.previous, task.feedback), None),
        read,
    )


async def choose_passages(task: ChoosePassages, step: Step) -> Evidence:
    """The best passages for each query, and the sums of the table columns that they speak of."""
    search = await pools.open_pool_search(step, task.pool)
    asked = dict.fromkeys([*task.pool.questions, *task.pool.queries])
    ranked = [await search.search(text, _CANDIDATES) for text in asked]
    best = in_turns(ranked, token_budget=tokens_to_pick_from(assignment_of(task, step).words))
    chosen = [excerpt.passage for excerpt in best]
    tables = await document_tables.listed(
        step.db, collections.documents_of(step.run.id, step.brief.project)
    )
    for sql in picking.sums(tables, " ".join([*asked, *(each.text for each in chosen)])):
        with suppress(Rejected):
            reading = await query_documents(sql, step)
            await evidence.save(step.db, reading, [collections.run(step.run.id)])
            chosen += reading.passages
    return Evidence(passages=tuple(passage.id for passage in chosen))


async def pick_sentences(task: PickSentences, step: Step) -> Extract:
    assignment, offered = assignment_of(task, step), await excerpts_of(step, task.passages)
    around = {each.passage.id: each for each in await evidence.neighbours(step.db, list(offered))}
    quotes = [
        q
        for q in quotes_of((around | offered).values())
        if q.excerpt.passage.id in offered and q.stands_alone
    ]
    if not quotes:
        return Extract()
    quotes.sort(key=lambda quote: task.passages.index(quote.excerpt.passage.id))
    # A library file may be removed while the run is stopped. The draft must still open.
    await evidence.hold(
        step.db, collections.report(step.run.id), {e.source.id for e in offered.values()}
    )

    async def read(text: str, shown: list[Quote]) -> Extract:
        numbers = dict.fromkeys(parse_reply(text, picking.Picks).sentences)
        picked = [shown[number - 1] for number in numbers if 0 < number <= len(shown)]
        draft = picking.draft_of(picked[: picking.most_picks(assignment)], quotes, step.language)
        foreign = tuple(
            each.id
            for each in draft.statements
            if any(
                translating.other_language((around | offered)[p], step.language)
                for p in each.passages
            )
        )
        return Extract(draft=step.keep("draft", draft), foreign=foreign) if picked else Extract()

    return await ask(step, lambda briefing: picking.prompt(briefing, assignment, quotes), read)


async def translate(task: Translate, step: Step) -> Extract:
    (draft,) = await step.load(Draft, task.draft)
    sentences = [each for each in draft.statements if each.id in task.statements]

    async def read(text: str, _: None) -> Extract:
        reply = parse_reply(text, translating.schema(sentences)).model_dump()
        return Extract(draft=step.keep("draft", translating.with_translations(draft, reply)))

    return await ask(step, lambda briefing: (translating.prompt(briefing, sentences), None), read)
