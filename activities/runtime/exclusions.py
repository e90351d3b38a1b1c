"""Keeps what the user has excluded or replaced out of a run's later work."""

from collections.abc import Iterable

from activities.runtime.step import Step
from masthead.models.evidence import Excerpt
from memory.sources import evidence, withdrawals


async def withdrawn_sources(step: Step) -> frozenset[str]:
    return await withdrawals.withdrawn(step.db, step.run.id, step.brief)


async def withdrawn(step: Step, excerpts: Iterable[Excerpt]) -> set[str]:
    """The ids of those passages whose source was excluded, or replaced by a newer file."""
    sources = await withdrawn_sources(step)
    return {excerpt.passage.id for excerpt in excerpts if excerpt.source.id in sources}


async def in_use(step: Step, source_ids: Iterable[str]) -> list[str]:
    sources = await withdrawn_sources(step)
    return [source for source in source_ids if source not in sources]


async def held(step: Step, collection: str) -> list[str]:
    """The ids of a collection's sources that this run may use."""
    return await in_use(step, await evidence.held(step.db, collection))
