"""Runs the Fact Checker in this process, for `masthead check`, which starts no workflow."""

import asyncio
from collections.abc import Sequence
from datetime import date

from masthead.agents import fact_audit, fact_checker
from masthead.agents.briefing import Briefing
from masthead.checking.audit import Finding
from masthead.checking.basis import Evidence
from masthead.errors import ContextOverflow, MastheadError, NeedsAttention, Transient
from masthead.models.access import Access
from masthead.models.draft import Draft
from masthead.models.prompt import Completion
from masthead.models.report import Usage
from masthead.models.team import Team
from masthead.providers.models import fitting
from masthead.providers.models.prices import cost
from masthead.settings.languages import language_of

CALLS_AT_ONCE = 4
CLAIMS_PER_CALL = 20
LONGEST_PAUSE_SECONDS = 30


def needs_a_model(finding: Finding) -> bool:
    """Whether a model's verdict counts. It never overrules a figure that the pages lack."""
    is_readable = finding.status in {"supported", "unsupported"} and bool(finding.excerpts)
    return is_readable and not finding.final


class FactChecking:
    """Asks the Fact Checker about findings. If a call fails, its claims are asked once more."""

    def __init__(self, team: Team, access: Access) -> None:
        self.trouble = ""  # The last failure of a model.
        self.usage = Usage(cost_usd=0)
        self._team, self._access = team, access
        self._windows = {model: team.window_of(model) for model in team.fast}
        self._turns = asyncio.Semaphore(fitting.calls_at_once(team, team.fast[0]) or CALLS_AT_ONCE)

    async def review(self, findings: Sequence[Finding]) -> list[Finding]:
        places = [place for place, finding in enumerate(findings) if needs_a_model(finding)]
        reviewed = list(findings)

        async def review_some(some: list[int]) -> None:
            draft = await self.check(*fact_audit.as_draft([findings[place] for place in some]))
            for place, statement in zip(some, draft.statements, strict=True):
                reviewed[place] = fact_audit.judged(findings[place], statement)

        starts = range(0, len(places), CLAIMS_PER_CALL)
        await asyncio.gather(*(review_some(places[at : at + CLAIMS_PER_CALL]) for at in starts))
        return reviewed

    async def check(self, draft: Draft, evidence: Evidence) -> Draft:
        async with self._turns:
            while fact_checker.waiting(draft) and self._windows:
                draft = await self._ask_any_model(draft, evidence)
        return draft

    async def _ask_any_model(self, draft: Draft, evidence: Evidence) -> Draft:
        pause = 0.0
        for model in list(self._windows):
            try:
                return await self._ask(model, draft, evidence)
            except MastheadError as error:
                self.trouble = str(error)
                if isinstance(error, NeedsAttention):
                    self._windows.pop(model, None)
                if isinstance(error, Transient):
                    pause = min(error.retry_after or 1, LONGEST_PAUSE_SECONDS)
        draft = fact_checker.unanswered(draft)
        await asyncio.sleep(pause if fact_checker.waiting(draft) else 0)
        return draft

    async def _ask(self, model: str, draft: Draft, evidence: Evidence) -> Draft:
        # These are slow to load, and --no-model needs neither.
        from masthead.providers.models.chat import complete
        from masthead.providers.models.replies import parse_reply

        window = self._windows.get(model, self._team.window_of(model))
        language = draft.language or language_of(" ".join(each.text for each in draft.statements))
        briefing = Briefing("", language, date.today(), window)
        prompt, shown = fact_checker.prompt(briefing, draft, evidence)
        asked = shown.statements[0].asked
        prompt = fitting.with_room(model, prompt, window, failures=asked)
        prompt = fitting.with_sampling(self._team, model, prompt)
        silence = fitting.silence_seconds(self._team, model, asked + 1)
        try:
            reply = await complete(model, prompt, self._access, timeout=silence)
        except ContextOverflow as overflow:
            self._windows[model] = fitting.smaller_window(model, prompt, window, overflow)
            return draft
        self._count(model, reply)
        text = fitting.usable_text(model, prompt, reply)
        return fact_checker.marked(shown, parse_reply(text, fact_checker.FactCheck))

    def _count(self, model: str, reply: Completion) -> None:
        tokens = reply.tokens_in, reply.tokens_out, reply.cached_tokens, reply.cache_write_tokens
        price, so_far = cost(model, *tokens, prices=self._team.prices), self.usage
        self.usage = Usage(
            tokens_in=so_far.tokens_in + reply.tokens_in,
            tokens_out=so_far.tokens_out + reply.tokens_out,
            cost_usd=None if price is None or so_far.cost_usd is None else so_far.cost_usd + price,
        )
