"""The Researcher's choice of tools, and their use."""

import asyncio
import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial

from activities.runtime import exclusions, gate
from activities.runtime.asking import ask
from activities.runtime.assignments import assignment_of
from activities.runtime.leads import standing_of
from activities.runtime.step import Step, persistently
from activities.runtime.tables import grids_in_view, tables_of_documents
from activities.tasks.tools import Actions, ChooseTools, ToolResult, UseTool
from masthead.agents import tool_choice
from masthead.agents.briefing import Briefing
from masthead.agents.tool_choice import Action, NextSteps
from masthead.checking.figures.arithmetic import Miscalculated, calculate
from masthead.errors import NeedsAttention, Rejected, Transient, Unreadable
from masthead.models.access import Access
from masthead.models.evidence import Reading
from masthead.models.prompt import Prompt
from masthead.models.team import ToolCard
from masthead.providers.models.replies import parse_reply
from masthead.providers.tools import endpoints
from masthead.tabular import describing
from masthead.text import digest, one_line
from memory import collections
from memory.coordination import cache
from memory.history import calls
from memory.sources import blocklist, document_tables, evidence, page_tables, publicity
from memory.sql import user_databases

DOCUMENTS = "documents"  # The name of the SQL tool over the documents' tables.
_TOOL_ATTEMPTS = 5
_MOST_ROWS = 200
_MOST_OPEN = 12
_RESEARCH_SHARE = 0.33
_SCHEMA_CHARACTERS = 6000
_USE_OF_TABLES = (
    "input is one SQLite SELECT over the tables of documents and pages. Passages show only some "
    "of a table's rows, so get every total, count, average or ranking by SQL, with a telling name "
    f"for each result. At most {_MOST_ROWS} rows come back. Dates are ISO text; 12% is 12."
)


async def choose_tools(task: ChooseTools, step: Step) -> Actions:
    assignment = assignment_of(task, step)
    deep = step.brief.depth == "deep"
    if deep and task.turn > 1 and await _has_spent_its_share(step):
        return Actions(actions=())
    web, job = step.brief.web and deep and not assignment.plan.columns, assignment.describe()
    standing = await standing_of(task, step, job, web=web)
    addresses = {*task.leads, *(link.url for link in standing.links)}
    tools = (tool_choice.WEB_TOOLS if web else {}) | tool_choice.OWN_TOOLS
    pages = {e.source.id for e in (await evidence.excerpts(step.db, task.passages)).values()}
    tools |= await _own_tools(step, f"{step.brief.question} {job}", pages=pages)

    def build(briefing: Briefing) -> tuple[Prompt, None]:
        return tool_choice.prompt(briefing, assignment, standing, tools=tools, deep=deep), None

    def is_permitted(action: Action) -> bool:
        # An address that the model made up could carry the user's own data out in its query.
        if action.tool == "read":
            return web and action.input in addresses
        return bool(action.input) and (web or action.tool != "search")

    async def read(text: str, _: None) -> Actions:
        reply = parse_reply(text, NextSteps)
        actions = [
            action
            if action.tool in ("sql", "mcp", "read")
            else action.but(input=one_line(action.input, 380))
            for action in reply.actions
        ]
        return Actions(
            actions=tuple(filter(is_permitted, actions))[: tool_choice.MAX_ACTIONS],
            open=tuple(one_line(question, 300) for question in reply.open[:_MOST_OPEN]),
        )

    chosen = await ask(step, build, read)
    shown = [e.passage.id for each in (standing.excerpts, *standing.latest.values()) for e in each]
    searches = [action.input for action in chosen.actions if action.tool == "search"]
    gate.note_origin(step, searches, shown, task.snippets)
    return chosen


def _name_of_tables(step: Step) -> str:
    is_taken = any(card.name == DOCUMENTS for card in step.team.tools)
    return f"{DOCUMENTS}_tables" if is_taken else DOCUMENTS


async def _has_spent_its_share(step: Step) -> bool:
    """Research must leave enough of the run's budget to write and check the report."""
    brief, used = step.brief, await calls.usage(step.db, step.run.id)
    caps = [(brief.max_tokens, used.tokens_in + used.tokens_out), (brief.budget_usd, used.cost_usd)]
    return any(cap and (spent or 0) > cap * _RESEARCH_SHARE for cap, spent in caps)


async def use_tool(task: UseTool, step: Step) -> ToolResult:
    """Run a tool. A refusal is returned as a result, so the Researcher can correct its query."""
    action = task.action
    try:
        if action.tool == "calculate":
            return ToolResult(note=f"{calculate(action.input):,.10g}")
        async with step.calling("tool", action.name):
            reading = await _query(action, step)
    except (Rejected, Unreadable, Miscalculated) as error:
        return ToolResult(note=one_line(f"refused: {error}", 400))
    except Transient as error:
        if step.attempt < _TOOL_ATTEMPTS:
            raise
        step.say("note", f"Going on without {action.name}. {error}", once=True)
        raise Rejected(str(error)) from None
    await keep_result(reading, step, is_sql=action.tool == "sql")
    return ToolResult(source=reading.source.id, note="its rows are now among your sources")


async def keep_result(reading: Reading, step: Step, *, is_sql: bool) -> None:
    collection = collections.run(step.run.id)
    # In a run without private text, only public pages have tables, and no secret is in the query.
    if is_sql and not await gate.exposure_of(step):
        await persistently(lambda: publicity.save_public(step.db, reading, collection))
    else:
        await persistently(lambda: evidence.save(step.db, reading, [collection]))


async def schemas(step: Step) -> str:
    """The tables that the Researcher can query, for the Editor to plan with."""
    tools = await _own_tools(step, step.brief.question, kinds=("sql",))
    return "\n".join(use.removeprefix(_USE_OF_TABLES).strip() for use in tools.values())


async def _query(action: Action, step: Step) -> Reading:
    access = step.access
    if action.tool == "sql" and action.name in access.databases:
        database = access.databases[action.name]
        return await asyncio.to_thread(user_databases.query, action.name, database, action.input)
    if action.tool == "sql" and (action.name.startswith(DOCUMENTS) or not access.databases):
        return await query_documents(action.input, step)
    if action.tool == "http" and action.name in access.endpoints:
        with suppress(ValueError, AttributeError):
            arguments = {name: str(value) for name, value in json.loads(action.input).items()}
            endpoint = access.endpoints[action.name]
            return await endpoints.call(action.name, endpoint, arguments, access)
        raise Rejected("The input must be a JSON object of the endpoint's arguments.")
    if action.tool == "mcp":
        from masthead.providers.tools import mcp_tools  # Its SDK takes a second to import.

        return await mcp_tools.call(
            action.name, action.input, access, partial(_is_first_call, step)
        )
    raise Rejected(f"There is no {action.tool} tool named {action.name!r}.")


async def _is_first_call(step: Step) -> bool:
    """Notes in Postgres that this step calls its tool, so that a retry after a crash knows."""
    key = f"tool-called-{digest(step.run.id, step.key)}"
    if await cache.get(step.db, key):
        return False
    async with step.db.begin() as connection:
        await cache.put(connection, key, True, timedelta(days=30), step.run.id)
    return True


async def query_documents(sql: str, step: Step) -> Reading:
    held = collections.documents_for(step.run.id, step.brief)
    others = await grids_in_view(step, sql)
    others += await page_tables.named_in(step.db, collections.run(step.run.id), sql)
    found, tables, columns = await document_tables.query(
        step.db, held, sql, _MOST_ROWS + 1, others, await exclusions.withdrawn_sources(step)
    )
    if not tables:  # Its rows would be the model's own words, cited as a document's.
        raise Rejected("That query reads none of the documents' tables.")
    failed = describing.failing(tables, columns, sql)
    return describing.result_reading(tables, found.sql, found.records(), _MOST_ROWS, failed)


async def _own_tools(
    step: Step,
    subject: str,
    kinds: Sequence[str] = ("sql", "http", "mcp"),
    pages: Collection[str] = (),
) -> dict[str, str]:
    """`pages` are the ids of the sources whose tables are offered beside the documents'."""
    tools = {}
    tables = await tables_of_documents(step) + [grid.table for grid in await grids_in_view(step)]
    tables += await page_tables.listed(step.db, pages)
    if tables:
        name = _name_of_tables(step)
        described = await asyncio.to_thread(describing.schemas, tables, subject, _SCHEMA_CHARACTERS)
        tools[f'sql with name "{name}"'] = f"{_USE_OF_TABLES}\n{described}"
    allowed = (c for c in step.team.tools if blocklist.FILE + c.name not in step.brief.excluded)
    for card in (card for card in allowed if card.kind in kinds):
        try:
            tools[f'{card.kind} with name "{card.name}"'] = await _use_of(card, step.access)
        except Transient as error:
            if step.attempt < _TOOL_ATTEMPTS:
                raise
            step.say("note", f"Going on without {card.name}. {error}", once=True)
    return tools


async def _use_of(card: ToolCard, access: Access) -> str:
    if card.kind == "mcp":
        from masthead.providers.tools import mcp_tools

        return f"input is a JSON object of arguments. {await mcp_tools.describe(card.name, access)}"
    if database := access.databases.get(card.name):
        tables = await asyncio.to_thread(user_databases.describe, database)
        return f"input is one SELECT. {card.description} {tables}"
    if endpoint := access.endpoints.get(card.name):
        arguments = endpoints.describe(endpoint)
        return f"input is a JSON object of arguments. {card.description} {arguments}"
    raise NeedsAttention(f"The worker's masthead.toml does not declare {card.name}.")
