"""What a call cost, in dollars."""

from collections.abc import Mapping

from masthead.models.team import Price
from masthead.providers.models.model_endpoints import PROVIDERS, SELF_HOSTED, name_of, provider_of

_MILLION = 1_000_000
_CACHE_WRITE_SURCHARGE = 0.25  # What OpenAI and Anthropic add to the price of input.


def cost(
    model: str,
    tokens_in: int,
    tokens_out: int,
    cached_tokens: int = 0,
    cache_write_tokens: int = 0,
    *,
    prices: Mapping[str, Price],
) -> float | None:
    """None if the price is unknown. Tokens read from or written to a cache are in `tokens_in`."""
    if own := prices.get(model):
        charged_in = tokens_in + cache_write_tokens * _CACHE_WRITE_SURCHARGE
        return (charged_in * own.input + tokens_out * own.output) / _MILLION
    if provider_of(model) in SELF_HOSTED:
        return 0.0
    provider = PROVIDERS.get(provider_of(model))
    if not provider or not provider.price_list:
        return None

    from genai_prices import Usage, calc_price  # Its tables take a while to load.

    cached_tokens = min(cached_tokens, tokens_in)
    usage = Usage(
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        cache_read_tokens=cached_tokens,
        cache_write_tokens=min(cache_write_tokens, tokens_in - cached_tokens),
    )
    try:
        return float(calc_price(usage, name_of(model), provider_id=provider.price_list).total_price)
    except LookupError:
        return None
