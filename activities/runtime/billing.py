"""A chat request with its entry in the ledger, whether or not its reply can be used."""

from collections.abc import Callable

from activities.runtime.step import Bill, Step
from masthead.errors import NeedsAttention, ProviderError, Transient
from masthead.models.prompt import Completion, Prompt
from masthead.providers.models import chat
from masthead.providers.models.prices import cost
from memory.history import calls

# A reply that breaks off is billed, so such retries are limited. An outage costs nothing.
MOST_BROKEN_REPLIES = 12


async def billed_chat(
    step: Step,
    model: str,
    prompt: Prompt,
    *,
    timeout: float,
    on_text: Callable[[str], None] | None = None,
    probe: bool = False,
) -> Completion:
    async with step.calling("chat", model, probe=probe) as bill:
        try:
            reply = await chat.complete(
                model, prompt, step.access, timeout=timeout, on_text=on_text
            )
        except ProviderError as error:
            if any(error.billed):
                charge(step, bill, model, *error.billed)
                if isinstance(error, Transient) and not probe:
                    await _stop_paying(step, error)
            raise
        cache = (reply.cached_tokens, reply.cache_write_tokens)
        charge(step, bill, model, reply.tokens_in, reply.tokens_out, *cache)
    return reply


def charge(
    step: Step, bill: Bill, model: str, tokens_in: int, tokens_out: int, *cache: int
) -> None:
    """`cache` is the tokens read from the provider's cache, and then those written to it."""
    bill.tokens_in, bill.tokens_out = tokens_in, tokens_out
    bill.cost_usd = cost(model, tokens_in, tokens_out, *cache, prices=step.team.prices)


async def _stop_paying(step: Step, error: Transient) -> None:
    broken = 1 + await calls.paid_failures(step.db, step.run.id, step.key)
    if broken % MOST_BROKEN_REPLIES == 0:  # A resumed run may try as often again.
        raise NeedsAttention(
            f"{broken} replies to one request have broken off, and each may be billed. {error} "
            "Check any proxy or gateway on the way, or choose another model."
        )
