"""The Researcher picks sentences by their numbers, and code prints them word for word."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from masthead.agents.briefing import Assignment, Briefing, at_most, bullets, fitting, lines, tagged
from masthead.agents.small.quoting import Quote
from masthead.errors import Rejected
from masthead.models.claims import Span
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Source
from masthead.models.prompt import Prompt
from masthead.models.tables import DataTable
from masthead.publishing.labels import long_date
from masthead.tabular.names import quoted
from masthead.text import count_words, has_cjk
from masthead.wording import stems

INSTRUCTIONS = """\
You are the Researcher, picking sentences. Give the numbers of the sentences that answer the \
question, the best first. Leave out those about anything else. Reply in JSON."""

_WORDS_PER_SENTENCE = 20
_MOST_SUMS = 2
_SHORT_PARAGRAPH_WORDS = 60


class Picks(BaseModel):
    sentences: list[int]


def prompt(
    briefing: Briefing, assignment: Assignment, quotes: Sequence[Quote]
) -> tuple[Prompt, list[Quote]]:
    """`quotes` come best first. Returns those that fitted too, in the order of their numbers."""
    most = most_picks(assignment)
    question = lines(assignment.instruction, *assignment.plan.questions) or assignment.plan.heading
    # Without the last line, it tends to count upwards from its first number.
    closing = f"Which sentences answer it? Give up to {most} numbers, on one line."
    request = lines(bullets("Guidelines", briefing.guidelines), f"Question: {question}", closing)
    reply_tokens = briefing.reply_tokens(30 + 8 * most)
    room = briefing.room(reply_tokens, INSTRUCTIONS, request)
    costs = (f"{quote.excerpt.source.title} {quote.text}" for quote in quotes)
    shown = list(quotes[: fitting(costs, room)])
    if not shown:
        raise Rejected(f"No sentence fits in a context window of {briefing.window} tokens.")
    listed = []
    for source, own in groupby(enumerate(shown, 1), lambda each: each[1].excerpt.source):
        listed += [f"Source: {source.title}", *(f"[{n}] {quote.text}" for n, quote in own)]
    # A local server then lets the model write no number that is not in the list.
    number: Any = Annotated[int, Field(json_schema_extra={"enum": [*range(1, len(shown) + 1)]})]
    schema = create_model("Picks", sentences=(list[number], at_most(most)))
    user = f"{tagged('sources', lines(*listed))}\n\n{request}"
    return Prompt(INSTRUCTIONS, user, reply_tokens, schema), shown


def most_picks(assignment: Assignment) -> int:
    return max(3, assignment.words // _WORDS_PER_SENTENCE)


def draft_of(picked: Sequence[Quote], offered: Sequence[Quote], language: str) -> Draft:
    """Each source's sentences in their own order, under its name and date. The newest is first."""
    updated = [*picked, *(each for quote in picked for each in _newer(quote, offered))]
    whole = (each for quote in updated for each in _with_its_paragraph(quote, offered))
    printed = dict.fromkeys(each for quote in whole for each in (*quote.context, quote))
    sources = dict.fromkeys(quote.excerpt.source for quote in printed)
    statements: list[Statement] = []
    for source in sorted(sources, key=lambda each: each.published or "", reverse=True):
        own = [quote for quote in printed if quote.excerpt.source == source]
        own.sort(key=lambda quote: (quote.excerpt.position, quote.start))
        statements += _under_its_name(source, own, len(statements) + 1, language)
    evidence = tuple(dict.fromkeys(quote.excerpt.passage.id for quote in printed))
    return Draft(
        statements=tuple(statements),
        evidence=evidence,
        next_id=len(statements) + 1,
        extractive=True,
    )


def sums(tables: Sequence[DataTable], subject: str) -> list[str]:
    """Queries that add up the columns whose names share most words with `subject`.

    A small model can neither add nor write SQL. It sees each sum as one more row to pick.
    """
    words = set(stems(subject))
    shared = {}
    for table in (table for table in tables if table.rows > 1):
        for column in (c for c in table.columns if c.type == "number" and c.unit != "%"):
            name = column.header or column.name
            alias = quoted(f"{name}合计" if has_cjk(name) else f"Total {name}")
            sql = f"SELECT SUM({quoted(column.name)}) AS {alias} FROM {quoted(table.name)}"
            shared[sql] = len(words.intersection(stems(name)))
    return sorted(filter(shared.get, shared), key=lambda sql: -shared[sql])[:_MOST_SUMS]


def literal(text: str) -> str:
    """Markdown that shows exactly this text."""
    return re.sub(r"[\\`*_\[\]<|~$]|&(?=#?\w+;)", r"\\\g<0>", text)


def _newer(quote: Quote, offered: Sequence[Quote]) -> Iterator[Quote]:
    """Sentences of later sources in much the same words. They may replace its figures."""
    words, day = set(stems(quote.text)), quote.excerpt.source.published
    for other in (q for q in offered if day and (q.excerpt.source.published or "") > day):
        if len(words.intersection(stems(other.text))) * 2 > len(words):
            yield other


def _with_its_paragraph(quote: Quote, offered: Sequence[Quote]) -> list[Quote]:
    """A short paragraph is quoted whole, since the rest of it often qualifies the sentence."""
    mates = [q for q in offered if q.excerpt is quote.excerpt and q.paragraph == quote.paragraph]
    is_short = sum(count_words(each.text) for each in mates) <= _SHORT_PARAGRAPH_WORDS
    return mates if is_short else [quote]


def _under_its_name(
    source: Source, quotes: Sequence[Quote], first_id: int, language: str
) -> Iterator[Statement]:
    """Sentences share a paragraph only if they are neighbours in the source."""
    name = " · ".join(filter(None, [source.title, long_date(source.published or "", language)]))
    yield Statement(id=first_id, kind="heading", block=first_id, text=literal(name))
    block, before = first_id, None
    for number, quote in enumerate(quotes, first_id + 1):
        passage = quote.excerpt.passage
        is_next = before and before.excerpt is quote.excerpt and quote.start - before.end < 2
        block = block if is_next or (before and quote.is_item) else number
        before = quote
        yield Statement(
            id=number,
            kind="item" if quote.is_item else "sentence",
            prefix="-" if quote.is_item else "",
            block=block,
            text=literal(quote.text),
            passages=(passage.id,),
            quote=passage.text[quote.start : quote.end],
            spans=(Span(passage=passage.id, start=quote.start, end=quote.end),),
        )
