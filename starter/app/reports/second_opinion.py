"""Puts the claims that code cannot settle to the Fact Checker."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from masthead.agents import fact_audit, fact_checker
from masthead.checking.audit import Finding
from masthead.errors import (
    ContextOverflow,
    MastheadError,
    NeedsAttention,
    SpoiledReply,
    Transient,
)
from masthead.models.access import Access
from masthead.models.team import Team
from masthead.providers.models import fitting

CALLS_AT_ONCE = 4
CLAIMS_PER_BATCH = 20
TRIES = 3
LONGEST_WAIT_SECONDS = 30

T = TypeVar("T")


def needs_a_model(finding: Finding) -> bool:
    """Whether a model's opinion counts. It never overrules a figure that the pages lack."""
    return (
        finding.status in {"supported", "unsupported"}
        and not finding.final
        and bool(finding.excerpts)
    )


class SecondOpinion:
    def __init__(self, team: Team, access: Access) -> None:
        self.trouble = ""
        self.missed = 0
        self._models = list(team.fast)
        self._access = access
        self._team = team
        self._windows = {model: team.window_of(model) for model in team.fast}
        self._turns = asyncio.Semaphore(1 if team.is_small(team.fast[0]) else CALLS_AT_ONCE)

    async def review(self, findings: list[Finding]) -> list[Finding]:
        places = [place for place, finding in enumerate(findings) if needs_a_model(finding)]
        reviewed = list(findings)

        async def batch(waiting: list[int]) -> None:
            async with self._turns:
                while waiting and (judged := await self._judge([findings[p] for p in waiting])):
                    for place, finding in zip(waiting, judged, strict=False):
                        reviewed[place] = finding
                    waiting = waiting[len(judged) :]
                self.missed += len(waiting)

        starts = range(0, len(places), CLAIMS_PER_BATCH)
        await asyncio.gather(*(batch(places[start : start + CLAIMS_PER_BATCH]) for start in starts))
        if not self.missed:
            self.trouble = ""
        return reviewed

    async def _judge(self, findings: Sequence[Finding]) -> list[Finding]:
        """For as many of them as fit in one call. Empty if no model could be had."""
        for model in list(self._models):
            try:
                return await tried(partial(self._ask, model, findings))
            except MastheadError as error:
                self.trouble = str(error)
                if isinstance(error, NeedsAttention) and model in self._models:
                    self._models.remove(model)
        return []

    async def _ask(self, model: str, findings: Sequence[Finding], attempt: int) -> list[Finding]:
        from masthead.providers.models.chat import (
            complete,  # Slow to load, and --no-model needs none.
        )
        from masthead.providers.models.replies import parse_reply

        small, window = self._team.is_small(model), self._windows[model]
        prompt, covered = fact_audit.prompt(findings, window, small=small)
        prompt = fitting.with_room(model, prompt, window, failures=attempt - 1)
        silence = fitting.silence_seconds(self._team, model, attempt)
        try:
            reply = await complete(model, prompt, self._access, timeout=silence)
        except ContextOverflow as overflow:
            self._windows[model] = fitting.smaller_window(model, prompt, window, overflow)
            raise
        check = parse_reply(fitting.usable_text(model, prompt, reply), fact_checker.FactCheck)
        return fact_audit.judged(findings[:covered], check, small=small)


async def tried(attempt: Callable[[int], Awaitable[T]]) -> T:
    """No workflow stands behind this command, so it does its own few, numbered attempts."""
    for number in range(1, TRIES):
        try:
            return await attempt(number)
        except Transient as error:
            wait = number / 2 if error.retry_after is None else error.retry_after
            await asyncio.sleep(min(wait, LONGEST_WAIT_SECONDS))
        except (SpoiledReply, ContextOverflow):
            continue
    return await attempt(TRIES)
