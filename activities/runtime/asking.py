"""One model call: fitted to the window, held to the budget, cached, streamed and accounted for."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from activities.runtime import slots
from activities.runtime.billing import billed_chat
from activities.runtime.fallbacks import first_answer
from activities.runtime.halting import blamed_on
from activities.runtime.preflight import require_models
from activities.runtime.step import DATABASE_IS_AWAY, Step
from masthead.agents.briefing import Briefing
from masthead.agents.roster import Agent
from masthead.errors import ContextOverflow, SpoiledReply
from masthead.models.prompt import Completion, Prompt
from masthead.providers.models import fitting
from masthead.providers.models.model_checks import greeting
from masthead.providers.models.model_endpoints import endpoint_for, provider_of
from masthead.providers.models.prices import cost
from masthead.text import digest
from memory.coordination import cache
from memory.history import runs, steps
from memory.recollection import memories

T = TypeVar("T")
X = TypeVar("X")

CACHE_LIFETIME = timedelta(days=7)
_TOKEN_MARGIN = 1.4  # A safety margin for caps, since a tokenizer may count more than we estimate.
_PREVIEW_SECONDS = 0.25


async def ask(
    step: Step,
    build: Callable[[Briefing], tuple[Prompt, X]],
    read: Callable[[str, X], Awaitable[T]],
    *,
    stream: bool = False,
    fresh: bool = False,
) -> T:
    """Ask the step's model, or its fallbacks, and return what `read` makes of the reply.

    `build` returns the prompt and a record of what it shows, which is passed to `read`. `read` does
    no I/O, so nothing can fail between paying for a reply and recording it. With `fresh`, an
    earlier reply to the same prompt is not used.
    """

    async def ask_model(model: str) -> T:
        briefing = replace(briefing_for(step, model), preferences=preferences)
        prompt, shown = build(briefing)
        prompt = fitting.with_sampling(step.team, model, prompt)
        key = _cache_key(step, model, prompt)
        if not (fresh or step.brief.bypasses_caches) and (text := await cache.get(step.db, key)):
            with suppress(SpoiledReply):
                result = await read(text, shown)
                await step.note_cache_hit("chat", model)
                return result
        reply = await _complete(step, model, prompt, briefing.window, stream=stream)
        if reply.refusal:
            # Its words go to the log alone, since the reason for a gap is published.
            step.say("note", f"{model} refused: {reply.refusal}")
        text = fitting.usable_text(model, prompt, reply)
        result = await read(text, shown)
        step.outcome.cached.append((key, text, CACHE_LIFETIME))
        return result

    async def probe(model: str) -> None:
        await _send(step, model, greeting(), probe=True)

    await require_models(step)
    recalled = [memory.id for memory in step.run.memories if memory.kind == "preference"]
    preferences = [memory.text for memory in await memories.by_id(step.db, recalled)]
    with blamed_on("chat_model"):
        return await first_answer(step, step.agent.models(step.team), ask_model, probe)


def window_of(step: Step, agent: Agent) -> int:
    """The context window of the model that will be asked first."""
    return briefing_for(step, agent.models(step.team)[0]).window


def briefing_for(step: Step, model: str) -> Briefing:
    run, team = step.run, step.team
    window = team.window_of(model)
    return Briefing(
        question=run.brief.question,
        language=step.language,
        today=run.started_on,
        window=min(window, run.windows.get(model, window)),
        guidelines=run.brief.requirements,
    )


async def _complete(
    step: Step, model: str, prompt: Prompt, window: int, *, stream: bool
) -> Completion:
    prompt = fitting.with_room(model, prompt, window, step.outcome.strikes)
    try:
        async with _previewing(step) as show:
            return await _send(step, model, prompt, on_text=show if stream else None)
    except ContextOverflow as overflow:
        smaller = fitting.smaller_window(model, prompt, window, overflow)
        await runs.learn_window(step.db, step.run.id, model, smaller)
        step.say("note", f"Prompts for {model} are now fitted to {smaller:,} tokens.", once=True)
        raise


async def _send(
    step: Step,
    model: str,
    prompt: Prompt,
    *,
    on_text: Callable[[str], None] | None = None,
    probe: bool = False,
) -> Completion:
    team = step.team
    most_in = int(fitting.prompt_tokens(prompt) * _TOKEN_MARGIN)
    async with slots.at_service(
        step, provider_of(model), at_once=fitting.calls_at_once(team, model)
    ):
        if step.brief.budget_usd or step.brief.max_tokens:
            most = cost(model, most_in, prompt.max_tokens, prices=team.prices)
            await slots.reserve(step, tokens=most_in + prompt.max_tokens, usd=most)
        timeout = fitting.silence_seconds(team, model, step.attempt)
        return await billed_chat(step, model, prompt, timeout=timeout, on_text=on_text, probe=probe)


@asynccontextmanager
async def _previewing(step: Step) -> AsyncIterator[Callable[[str], None]]:
    """Copies a draft to Postgres as it is written, for whoever is watching."""
    latest = ""
    changed = asyncio.Event()

    def show(text: str) -> None:
        nonlocal latest
        latest = text
        changed.set()

    async def copy() -> None:
        while await changed.wait():
            changed.clear()
            with suppress(*DATABASE_IS_AWAY):
                await asyncio.shield(steps.show(step.db, step.run.id, step.key, latest))
            await asyncio.sleep(_PREVIEW_SECONDS)

    copying = asyncio.create_task(copy())
    try:
        yield show
    finally:
        copying.cancel()


def _cache_key(step: Step, model: str, prompt: Prompt) -> str:
    server = endpoint_for(model, step.access).url
    return "chat-" + digest(
        server, model, prompt.system, prompt.user, fitting.schema_text(prompt), length=32
    )
