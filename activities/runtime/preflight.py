"""Parks a run for a wrong key or model name before it pays for anything."""

import asyncio
from collections import defaultdict

from activities.runtime.billing import billed_chat
from activities.runtime.step import Step
from masthead.errors import NeedsAttention, ProviderError
from masthead.providers import model_checks
from masthead.providers.model_endpoints import SELF_HOSTED, provider_of
from masthead.text import digest

_GREETING_SECONDS = 10

# By a hash of the models and their keys, so a worker asks once until one of them changes.
_sound: set[str] = set()
_asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)


async def require_models(step: Step) -> None:
    """Raises NeedsAttention if some agent has no model that could answer it."""
    team = step.team
    chains = {team.smart, team.fast, *(agent.models for agent in team.agents.values())} - {()}
    found = await asyncio.gather(*(_fault_of(step, chain) for chain in sorted(chains)))
    if faults := dict.fromkeys(str(fault) for fault in found if fault):
        raise NeedsAttention(next(iter(faults)))


async def _fault_of(step: Step, chain: tuple[str, ...]) -> NeedsAttention | None:
    identity = digest(*chain, step.access.model_dump_json(include={"variables"}))
    async with _asking[identity]:
        faults = []
        for model in chain if identity not in _sound else ():
            try:
                await _try(step, model)
            except NeedsAttention as fault:
                faults.append(fault)
            except ProviderError:
                break  # An outage says nothing about the settings, and is waited out later.
            else:
                break
        if len(faults) == len(chain):
            return faults[0]
        _sound.add(identity)
    return None


async def _try(step: Step, model: str) -> None:
    if provider_of(model) == "local" or await model_checks.is_offered(model, step.access):
        return
    # Ollama refuses a name at once, but may take minutes to load a model that it has.
    seconds = 2 if provider_of(model) in SELF_HOSTED else _GREETING_SECONDS
    await billed_chat(step, model, model_checks.greeting(), timeout=seconds, probe=True)
