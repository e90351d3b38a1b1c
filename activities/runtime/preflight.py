"""Parks a run for a wrong key or model name before it pays for anything."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta

from activities.runtime.billing import billed_chat
from activities.runtime.halting import blamed_on
from activities.runtime.step import Step
from masthead.errors import ContextOverflow, NeedsAttention, Rejected, Transient
from masthead.providers.models import model_checks
from masthead.providers.models.model_endpoints import SELF_HOSTED, endpoint_for, provider_of
from masthead.text import digest
from memory.coordination import cache

LIFETIME = timedelta(days=1)
_GREETING_SECONDS = 10

_cleared: set[str] = set()  # Hashes of each run, models and keys that have passed.
_asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
_RUNS_REMEMBERED = 10_000


async def require_models(step: Step) -> None:
    """Raises NeedsAttention if some agent has no model that could answer it."""
    team = step.team
    if not team.smart:  # Work that belongs to no run.
        return
    chains = [team.smart, team.fast, *(agent.models for agent in team.agents.values())]
    identity = digest(step.task.run_id, str(chains), str(step.access.variables))
    if identity in _cleared:
        return
    for chain in filter(None, dict.fromkeys(chains)):
        with blamed_on("chat_model"):
            await _require_one(step, chain)
    if len(_cleared) > _RUNS_REMEMBERED:
        _cleared.clear()
    _cleared.add(identity)


async def _require_one(step: Step, chain: tuple[str, ...]) -> None:
    faults = []
    for model in chain:
        try:
            # Other errors say nothing of the settings, and are dealt with when they recur.
            with suppress(Transient, Rejected, ContextOverflow):
                await _try(step, model)
            return
        except NeedsAttention as fault:
            faults.append(fault)
    raise faults[0]


async def _try(step: Step, model: str) -> None:
    if provider_of(model) == "local":
        return
    endpoint = endpoint_for(model, step.access)
    # Six digits of the key's hash are enough to tell keys apart, and too few to reveal one.
    entry = f"models-{digest(endpoint.url)}-{digest(endpoint.key, length=6)}"
    async with _asking[entry]:
        known = await cache.get(step.db, entry)
        if known and model_checks.is_among(endpoint, known):
            return
        names = known or await model_checks.offered(endpoint, step.access)
        if names and not known:
            await _remember(step, entry, names)
        if not model_checks.is_among(endpoint, names):
            # Ollama refuses a name at once, but may take minutes to load a model that it has.
            seconds = 2 if provider_of(model) in SELF_HOSTED else _GREETING_SECONDS
            await billed_chat(step, model, model_checks.greeting(), timeout=seconds, probe=True)
            await _remember(step, entry, [*names, endpoint.name])


async def _remember(step: Step, entry: str, names: list[str]) -> None:
    async with step.db.begin() as connection:
        await cache.put(connection, entry, names, LIFETIME, run_id=None)
