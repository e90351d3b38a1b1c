"""How many tokens of text the Reader may read for one report or answer."""

from masthead.agents.roster import READER
from masthead.models.brief import Brief
from masthead.models.profile import Profile
from masthead.models.team import Team
from masthead.providers.models.prices import cost

ALL = 10**9
# Dollars per million tokens. With a dearer model, the default budget shrinks to cost the same.
_USUAL_PRICE = 0.5
_SHARE_OF_A_CAP = 1 / 3
_NARROWEST_WINDOW = 8000  # In less, the questions would leave little room for text.
_SAMPLE = 10_000  # Tokens. Some models cost more for each token of a far longer prompt.
_SAMPLE_OVERHEAD, _SAMPLE_REPLY = 1500, 150


def reading_budget(brief: Brief, team: Team, profile: Profile) -> int:
    """Zero means that passages are chosen by ranking alone."""
    if profile.extractive or team.window_of(READER.models(team)[0]) < _NARROWEST_WINDOW:
        return 0
    price = _price_of_a_token(team)
    tokens: float = profile.reading_tokens
    if brief.read is not None:
        tokens = ALL if brief.read == "all" else brief.read
    elif price:
        tokens *= min(1, _USUAL_PRICE / 1_000_000 / price)
    if brief.max_tokens:
        tokens = min(tokens, brief.max_tokens * _SHARE_OF_A_CAP)
    if brief.budget_usd and price:
        tokens = min(tokens, brief.budget_usd * _SHARE_OF_A_CAP / price)
    return int(tokens)


def describe_budget(tokens: int, team: Team) -> str:
    price = _price_of_a_token(team)
    if tokens >= ALL:
        each = f", at about ${price * 1_000_000:.2f} for a million tokens" if price else ""
        return f"The Reader will read everything{each}."
    most = f", which would cost about ${max(0.01, tokens * price):.2f}" if price else ""
    unknown = " Its price is not known." if price is None else ""
    return f"The Reader will read up to {tokens:,} tokens{most}.{unknown}"


def _price_of_a_token(team: Team) -> float | None:
    """The price of reading one token, including its share of the instructions and the reply."""
    model = READER.models(team)[0]
    call = cost(model, _SAMPLE + _SAMPLE_OVERHEAD, _SAMPLE_REPLY, prices=team.prices)
    return None if call is None else call / _SAMPLE
