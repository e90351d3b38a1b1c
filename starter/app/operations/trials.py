"""Tries each model, engine and MCP tool with one tiny request, from this process."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from masthead.errors import MastheadError, Transient
from masthead.models.access import Access
from masthead.models.brief import SourceFilter
from masthead.phrases import Phrase
from masthead.providers.models import chat, embeddings, model_checks
from masthead.providers.models.model_endpoints import provider_of
from masthead.providers.search import engines
from masthead.settings.staffing import chat_models
from starter.app.operations.checks import Check
from starter.app.session import Session

SILENCE_SECONDS = 30
_DIALECTS_TRIED = 6


async def try_providers(session: Session) -> list[Check]:
    """Models that run on this machine are left out: trying one would download it."""
    team, access = session.settings.team(), session.settings.access()
    trials: list[tuple[str, str, Callable[[str, Access], Awaitable[object]]]] = [
        *(("model", model, _greet) for model in chat_models(team)),
        *(("embedding", model, _embed) for model in filter(None, [team.embedding])),
        *(("search", engine, _search) for lane in team.engines for engine in lane),
        *(("tool", card.name, _describe) for card in team.tools if card.kind == "mcp"),
    ]
    hosted = [trial for trial in trials if provider_of(trial[1]) != "local"]
    return await asyncio.gather(
        *(_tried(role, name, partial(request, name, access)) for role, name, request in hosted)
    )


async def _tried(role: str, name: str, request: Callable[[], Awaitable[object]]) -> Check:
    started, role = time.monotonic(), f"live {role}"
    try:
        await request()
    except Transient as error:
        text = f"{error} A run would wait and try again."
        busy = Phrase("trial_busy", text, name=name, detail=str(error))
        return Check(name=role, detail=busy, ok=False)
    except MastheadError as error:
        refused = Phrase("trial_refused", str(error), name=name, detail=str(error))
        return Check(name=role, detail=refused, ok=False)
    seconds = round(time.monotonic() - started, 1)
    text = f"{name} answered in {seconds} s"
    return Check(name=role, detail=Phrase("trial_answered", text, name=name, seconds=seconds))


async def _greet(model: str, access: Access) -> None:
    for left in reversed(range(_DIALECTS_TRIED)):
        try:
            await chat.complete(model, model_checks.greeting(), access, timeout=SILENCE_SECONDS)
            return
        except Transient as error:  # A `retry_after` of 0 means: retry in another request format.
            if error.retry_after != 0 or not left:
                raise


async def _embed(model: str, access: Access) -> None:
    await embeddings.embed(model, ["Hello"], access)


async def _search(engine: str, access: Access) -> None:
    await engines.search(engine, "science", limit=1, filter=SourceFilter(), access=access)


async def _describe(tool: str, access: Access) -> None:
    from masthead.providers.tools import mcp_tools

    await mcp_tools.describe(tool, access)
