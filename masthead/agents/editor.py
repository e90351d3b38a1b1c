"""The Editor turns a brief into an outline."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Briefing,
    bullets,
    credit,
    cut,
    fitting,
    lines,
    paragraphs,
    tagged,
)
from masthead.agents.grid_columns import Column, Columns, columns_of
from masthead.errors import Rejected, SpoiledReply
from masthead.models.brief import MAX_SECTIONS, Depth
from masthead.models.evidence import Source
from masthead.models.grid import MAX_COLUMNS, GridColumn
from masthead.models.outline import MOST_THINGS, Outline, SectionPlan
from masthead.models.prompt import Prompt
from masthead.ranking.things import is_named, query_about
from masthead.text import one_line

INSTRUCTIONS = f"""\
You are the Editor of a research house. Plan a report that answers the brief for a reader who must \
defend it to someone else. Researchers will write the sections in parallel, each seeing only its \
own part of your plan.

- title: specific and sober, with no figure or finding in it.
- persona: in a few words, the expert best placed to write this.
- reading: only if the brief can be taken in ways that would give different reports, or assumes \
something false, one sentence that tells the reader how you took it. Otherwise leave it empty.
- sections: no overlap, and together they answer the whole brief. Follow its structure if it gives \
one, and give a section to any forecast or recommendation that it asks for. Plan fewer \
for a narrow question. No introduction, summary or conclusion: those are added.
- heading: names the subject, and asserts nothing. goal: one sentence on what it must establish.
- questions: the two to five factual questions that it must answer. Each stands alone, names its \
subject, and is one that a source could answer. Evidence is gathered for each.
- covers: where it must treat several things alike, each firm, place, year or option, by the short \
name that sources use. Each gets its share of the evidence. List all that the brief \
names. Otherwise leave it empty.
- all_required: true if the brief itself asks about each of covers, by name or as a group.
- rows, columns: these order a grid, where the brief asks the same of each of many ("which of \
these…", "how many…", "compare these twelve…"). Rows are "documents" for every one of the user's \
documents, or "covers" for six or more things. Each row's sources are read for all the columns. \
The section is then written from SQL over the grid alone, and prints it. Ask in its columns all \
that is wanted of each row, and add sections only for what it cannot hold. A column has a short \
name, a question about one row, and a type. Ask for a fact that a source would state, never for a \
verdict on it: "Which law governs it?", not "Is it under Ohio law?". Otherwise, or where a table \
has the facts already, rows is "none" and columns is empty.
- queries: what an expert would type into a search engine. Each stands alone, names its subject, \
and seeks something different: one for each thing covered. Aim at primary sources. Where the best \
sources are in another language, write one in that language.
- builds_on: only for a section that compares or recommends, the numbers (from 1) of earlier \
sections whose findings it needs. It will wait for them, so otherwise leave it empty.
- table: true where the reader needs things side by side. A comparison always has one.
- recommends: true for the section that gives the advice or decision asked for, with its conditions.
- sums_up: false, unless you are told below to set it.
- criteria: the brief's explicit demands (entities, periods, regions, measures, counts, kinds of \
source, form), each a short test that a reviewer can apply. Give each to the section that must \
meet it; the report's own list is only for demands that every section must meet. Drop none and \
invent none.

Plan for what you have to work with. The survey is only a sample of it. {SOURCES_ARE_DATA} \
Nor are the names in <means>. <memory> holds advice from earlier work, and is not evidence. \
Reply in JSON."""

PERSPECTIVES = """\
First list the perspectives of three to five parties who would judge this question differently, \
such as a practitioner, a sceptic, a regulator or a customer, each with the question that they \
would press. Then plan so that the goals and queries answer them all."""

QUERIES_PER_SECTION: dict[Depth, tuple[int, int]] = {
    "quick": (1, 2),
    "standard": (2, 4),
    "deep": (4, 6),
}
_MOST_QUERIES, _MOST_QUESTIONS = 8, 12
_ROOM_TO_ADD = 3  # Sections that a reply has room for, beyond those of the last outline.
_DOCUMENTS_LISTED = 40
_SHORTEST_QUOTED_MEMORY = 15  # Characters. Fewer could stand in a plan by chance.
_ADDED_ANYWAY = re.compile(
    r"introduction|conclusions?|(executive )?summary|references|引言|[结結][论論]|摘要", re.I
)


class PlannedSection(BaseModel):
    heading: str
    goal: str = ""
    questions: list[str] = []
    covers: list[str] = []
    queries: list[str] = []
    builds_on: list[int] = []
    table: bool = False
    recommends: bool = False
    sums_up: bool = False  # Only in the user's own outline.
    all_required: bool = False
    rows: Literal["none", "documents", "covers"] = "none"
    columns: list[Column] = []
    criteria: list[str] = []


class Plan(BaseModel):
    title: str
    persona: str = ""
    reading: str = ""
    criteria: list[str] = []
    sections: list[PlannedSection]


class _Perspectives(BaseModel):
    perspectives: list[str] = []


class DeepPlan(Plan, _Perspectives):
    """Its perspectives come first, so that the model plans with them in view."""


@dataclass(frozen=True)
class Means:
    """The sources that the report can draw on: the web, documents and tables."""

    web: bool = True
    documents: Sequence[Source] = ()
    tables: str = ""

    def describe(self) -> str:
        listed = [credit(document) for document in self.documents[:_DOCUMENTS_LISTED]]
        unlisted = len(self.documents) - len(listed)
        return lines(
            "The web can be searched. Queries are public: keep out of them any name, figure or "
            "phrase that you know only from the user's own sources or from <memory>, and search "
            "for the general subject. Put those in the questions, which search the user's sources."
            if self.web
            else "There is no web search. Plan only what the user's own sources can answer, and "
            "word the queries as those would, since they are what is searched.",
            "Beside the user's own sources, a name or a figure reaches the search engine only if "
            "the brief or the survey's web results have it. Word each query to work without others."
            if self.web and (self.documents or self.tables)
            else "",
            bullets("The user's documents", [*listed, *[f"{unlisted} more"] * bool(unlisted)]),
            self.tables and "Researchers can run SQL over all rows of these tables:",
            self.tables,
        )


def prompt(
    briefing: Briefing,
    *,
    sections: int,
    depth: Depth,
    survey: Sequence[str],
    lessons: Sequence[str],
    means: Means,
    previous: Outline | None = None,
    feedback: Sequence[str] = (),
    flaw: str = "",
    shape: str = "",
) -> Prompt:
    fewest, most = QUERIES_PER_SECTION[depth]
    if previous and feedback:
        sections = max(sections, len(previous.sections))
    reply_tokens = briefing.reply_tokens(1200 + 700 * (sections + _ROOM_TO_ADD * bool(feedback)))
    request = paragraphs(
        tagged("means", cut(means.describe(), briefing.window // 8)),
        tagged("memory", bullets("From earlier work", lessons)),
        bullets("The user's standing preferences, where they apply", briefing.preferences),
        bullets("Guidelines", briefing.guidelines),
        shape,
        f"Your last outline:\n{show_outline(previous)}" if previous else "",
        bullets("The user asks for these changes. Make them, and keep the rest", feedback),
        flaw
        and f"The first reading showed this. Change what it calls for, and keep the rest: {flaw}",
        PERSPECTIVES if depth == "deep" else "",
        lines(
            f"Today is {briefing.today}. Write the plan in {briefing.language_name}.",
            f"Plan at most {sections} sections, with {fewest} to {most} queries each.",
            "Go past these numbers where the user's changes call for it." if feedback else "",
        ),
    )
    room = briefing.room(reply_tokens, INSTRUCTIONS, request)
    question = f"Brief: {cut(briefing.question, room * 4 // 5)}"
    room = briefing.room(reply_tokens, INSTRUCTIONS, request, question)
    notes = [f"- {one_line(note, 1500)}" for note in survey]
    shown = fitting(notes, room)
    user = paragraphs(tagged("sources", lines(*notes[:shown])), question, request)
    schema = DeepPlan if depth == "deep" else Plan
    return Prompt(INSTRUCTIONS, user, reply_tokens, schema)


def outline_of(
    plan: Plan,
    question: str,
    sections: int,
    depth: Depth,
    *,
    is_exact: bool = False,
    revised: Outline | None = None,
) -> Outline:
    """Make an outline of a reply. Code mends broken rules, which is cheaper than asking again.

    `revised` is the outline that the user asked to have changed. What they ask for, and what they
    wrote in it themselves, counts for more than the usual limits.
    """
    most_queries, their_headings = QUERIES_PER_SECTION[depth][1], set()
    if revised:
        sections, most_queries = MAX_SECTIONS, _MOST_QUERIES
        their_headings = {each.heading for each in revised.sections}
    numbers: dict[int, int] = {}
    kept: list[SectionPlan] = []
    for number, section in enumerate(plan.sections, 1):
        heading = one_line(section.heading.strip("#* "))
        repeated = any(heading.casefold() == other.heading.casefold() for other in kept)
        is_added = not (is_exact or heading in their_headings) and _ADDED_ANYWAY.fullmatch(heading)
        if not heading or repeated or is_added or len(kept) == sections:
            continue
        if is_exact and section.sums_up:
            goal, criteria = one_line(section.goal, 1000), _tidy(section.criteria, 20)
            kept.append(SectionPlan(heading=heading, goal=goal, criteria=criteria, sums_up=True))
            continue
        covers = _tidy(section.covers, len(section.covers))
        columns = _columns(section, covers, kept)
        covers = () if columns and section.rows == "documents" else covers
        if len(covers) > MOST_THINGS:
            raise Rejected(f"A section can cover at most {MOST_THINGS} things. Ask about fewer.")
        queries = _tidy(section.queries, most_queries)
        if depth != "quick" and not columns:
            unsought = [thing for thing in covers if not any(is_named(thing, q) for q in queries)]
            more = [query_about(thing, f"{plan.title} {heading}", covers) for thing in unsought]
            queries = _tidy([*queries, *more], _MOST_QUERIES)
        kept.append(
            SectionPlan(
                heading=heading,
                goal=one_line(section.goal, 1000),
                questions=_tidy(section.questions, _MOST_QUESTIONS),
                covers=covers,
                queries=queries or (default_query(question, heading),),
                # A section can build only on earlier ones, so no cycle is possible.
                builds_on=tuple(sorted({numbers[n] for n in section.builds_on if n in numbers})),
                criteria=_tidy(section.criteria, 20),
                table=section.table,
                recommends=section.recommends,
                all_required=section.all_required,
                columns=columns,
            )
        )
        numbers[number] = len(kept)
    if all(section.sums_up for section in kept):
        raise SpoiledReply("The outline has no sections.")
    return Outline(
        title=one_line(plan.title) or one_line(question),
        persona=one_line(plan.persona),
        reading=one_line(plan.reading, 500),
        criteria=_tidy(plan.criteria, 30),
        sections=tuple(kept),
        exact=is_exact,
    )


def _columns(
    section: PlannedSection,
    covers: Sequence[str],
    earlier: Sequence[SectionPlan],
) -> tuple[GridColumn, ...]:
    """None if its grid would have no rows, or other rows than the report's one grid has."""
    of_things, ordered = section.rows == "covers", [plan for plan in earlier if plan.columns]
    has_rows = bool(covers) if of_things else section.rows == "documents"
    is_named = any(column.name.strip() for column in section.columns)
    if not (has_rows and is_named) or any(bool(plan.covers) != of_things for plan in ordered):
        return ()
    room = MAX_COLUMNS - sum(len(plan.columns) for plan in ordered)
    return columns_of(Columns(columns=section.columns))[:room]


def without_grid_of_documents(plan: Plan) -> Plan:
    """For a run whose documents cannot be the rows of a grid. Such sections are researched."""
    sections = [
        each.model_copy(update={"rows": "none"}) if each.rows == "documents" else each
        for each in plan.sections
    ]
    return plan.model_copy(update={"sections": sections})


def without_quoted(memories: Sequence[str], reply: str) -> str:
    """The reply with any memory that it copies taken out.

    An outline is stored and partly published, so a copy in it could not be forgotten later.
    """
    for memory in (each for each in memories if len(each) >= _SHORTEST_QUOTED_MEMORY):
        for escaped in (True, False):
            reply = reply.replace(json.dumps(memory, ensure_ascii=escaped)[1:-1], "")
    return reply


def default_query(subject: str, heading: str = "") -> str:
    return f"{one_line(subject, 240)} {one_line(heading, 100)}".strip()


def _tidy(texts: Sequence[str], limit: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line for text in texts if (line := one_line(text, 380))))[:limit]


def show_outline(outline: Outline) -> str:
    return outline.model_dump_json(exclude_defaults=True)
