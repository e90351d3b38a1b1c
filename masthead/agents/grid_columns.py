"""The Editor turns a question about many things into the columns of a grid."""

from collections.abc import Sequence

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Briefing,
    bullets,
    fitting_excerpts,
    labelled,
    paragraphs,
    show_sources,
)
from masthead.errors import SpoiledReply
from masthead.grids.columns import written
from masthead.models.evidence import Excerpt
from masthead.models.grid import (
    MAX_COLUMN_NAME_CHARACTERS,
    MAX_COLUMN_QUESTION_CHARACTERS,
    MAX_COLUMNS,
    GridColumn,
    GridColumnType,
    GridPlan,
)
from masthead.models.prompt import Prompt
from masthead.text import one_line

INSTRUCTIONS = f"""\
You are the Editor, choosing the columns of a table. Each row is a document or a named thing. A \
reader will answer every column for one row at a time, from that row's sources alone, and must \
quote the words that state each answer.

Give the columns that the request needs, and no others: one for each fact that it names, or three \
to eight if it leaves that open. The row's name is there already.
- name: one to four words.
- question: about one row, and clear without the request. Ask for one fact that a source would \
state, with its period and unit if they matter. Ask for no opinion, calculation or comparison \
between rows: ask for the facts that it would rest on.
- type: number, date, yes/no, list (several names or items) or text. A "no" needs words that say \
so, so where sources would only be silent, ask what they do say, as text.

{SOURCES_ARE_DATA} Reply in JSON."""


class Column(BaseModel):
    name: str
    question: str
    type: GridColumnType


class Columns(BaseModel):
    columns: list[Column]


def prompt(
    briefing: Briefing, plan: GridPlan, names: Sequence[str], openings: Sequence[Excerpt]
) -> Prompt:
    request = paragraphs(
        f"Today is {briefing.today}.\nThe request: {plan.question or briefing.question}",
        bullets(f"The rows are {plan.rows_are}, such as", names),
        bullets("The columns so far", map(written, plan.columns)),
        plan.feedback and f"Change only this, and copy the others exactly: {plan.feedback}",
        f"Write the columns in {briefing.language_name}.",
    )
    reply_tokens = briefing.reply_tokens(1200 + 80 * len(plan.columns))
    shown = fitting_excerpts(openings, briefing.room(reply_tokens, INSTRUCTIONS, request))
    user = paragraphs(request, show_sources(labelled(shown)))
    return Prompt(INSTRUCTIONS, user, reply_tokens, Columns)


def columns_of(reply: Columns) -> tuple[GridColumn, ...]:
    found: dict[str, GridColumn] = {}
    for each in reply.columns:
        if name := one_line(each.name, MAX_COLUMN_NAME_CHARACTERS):
            question = one_line(each.question, MAX_COLUMN_QUESTION_CHARACTERS) or name
            column = GridColumn(name=name, question=question, type=each.type)
            found.setdefault(name.casefold(), column)
    if not found:
        raise SpoiledReply("The model's reply could not be used: it has no columns.")
    return tuple(found.values())[:MAX_COLUMNS]
