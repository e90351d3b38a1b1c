"""A server that drops part of a prompt and answers all the same, as Ollama does."""

import pytest

from masthead.errors import ContextOverflow
from masthead.providers.models.chat import Prompt, complete

ENGLISH = "The ferry carried 4,200 people across the lake in that year. " * 400  # 6,100 tokens.
CHINESE = "那一年渡船运送了许多乘客过湖" * 400


def will_count(server, *counts):
    for count in counts:
        usage = {"prompt_tokens": count, "completion_tokens": 2}
        server.will_say("Supported.", {"choices": [], "usage": usage})


def ask(server, text):
    return complete("openai:m", Prompt("Check.", text, 100), server.access(), timeout=10)


@pytest.mark.parametrize(
    ("text", "count", "window"),
    [(ENGLISH, 3000, 3000), (ENGLISH, 2050, 4096), (ENGLISH, 4096, 4096), (CHINESE, 4098, 8192)],
    ids=["any window", "half the window", "the whole window", "Chinese"],
)
async def test_a_cut_prompt_is_an_overflow_and_is_billed(model_server, text, count, window):
    will_count(model_server, count, 20, count)
    with pytest.raises(ContextOverflow) as caught:
        await ask(model_server, text)
    assert caught.value.window == window
    assert caught.value.billed == (2 * count + 20, 6)


@pytest.mark.parametrize(("text", "count"), [(ENGLISH, 5600), (CHINESE, 2900)], ids=["en", "zh"])
async def test_a_thrifty_tokenizer_raises_no_doubt(model_server, text, count):
    will_count(model_server, count)
    assert (await ask(model_server, text)).tokens_in == count


@pytest.mark.parametrize(
    "counts", [(3000, 20, 3070), (1000, 1000)], ids=["counts low", "always gives one number"]
)
async def test_a_server_that_counts_oddly_is_tested_once_and_then_believed(model_server, counts):
    will_count(model_server, *counts, counts[0])
    first, second = await ask(model_server, ENGLISH), await ask(model_server, ENGLISH)
    assert (first.text, second.text) == ("Supported.", "Supported.")
    assert (first.tokens_in, second.tokens_in) == (sum(counts), counts[0])
