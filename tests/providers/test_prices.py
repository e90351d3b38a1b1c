import pytest

from masthead.models.team import Price
from masthead.providers.models.prices import cost
from masthead.settings.staffing import OPENAI_EMBEDDING, OPENAI_FAST, OPENAI_SMART


@pytest.mark.parametrize("model", [OPENAI_FAST, OPENAI_SMART, OPENAI_EMBEDDING])
def test_the_default_models_have_prices(model):
    assert cost(model, 1000, 0, prices={}) > 0


def test_cached_tokens_are_cheaper():
    assert cost(OPENAI_SMART, 1000, 10, 900, prices={}) < cost(OPENAI_SMART, 1000, 10, prices={})


def test_unknown_is_not_free_and_self_hosted_is():
    assert cost("openai:nobody-knows", 1000, 10, prices={}) is None
    assert cost("dashscope:qwen-plus", 1000, 10, prices={}) is None
    assert cost("ollama:llama3", 1000, 10, prices={}) == 0


def test_the_users_price_wins():
    assert cost(OPENAI_FAST, 500_000, 10**6, prices={OPENAI_FAST: Price(input=2, output=3)}) == 4
