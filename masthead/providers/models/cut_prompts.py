"""Finds out whether a server dropped part of a prompt without saying so, as Ollama does.

The only sign is the number of prompt tokens that the server reports. We do not have its tokenizer,
so an odd number is only a suspicion, and an experiment settles it: if a longer prompt is given the
same number, the server has stopped reading.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from masthead.models.prompt import Prompt
from masthead.providers.models.model_checks import greeting
from masthead.providers.models.model_endpoints import Endpoint
from masthead.text import CJK, estimate_tokens

# Tokenizers split text into about these pieces first, and then use at least one token for each.
_PIECE = re.compile(rf"[{CJK}]{{1,3}}|[^\w\s]?[^\W\d_{CJK}]+|\d{{1,3}}|[^\w\s]+")
_TOLERANCE = 0.95
_SHORTEST_CUT = 500  # In tokens. No server's window is smaller.
_ADDED_WORDS = 64
_OLLAMA_KEEPS = 2  # Ollama cuts a prompt to half of its window, plus this many tokens.

# By server and model: the length of the longest prompt that an experiment showed to be read whole.
_read_whole: dict[tuple[str, str], float] = {}


async def window_if_cut(
    endpoint: Endpoint, prompt: Prompt, counted: int, count: Callable[[Prompt], Awaitable[int]]
) -> int | None:
    """The server's context window if it cut this prompt, and otherwise None.

    `counted` is the number that it reported. `count` sends another prompt and returns its number.
    """
    text, server = f"{prompt.system}\n{prompt.user}", (endpoint.url, endpoint.name)
    if len(text) <= _read_whole.get(server, 0) or not _is_suspicious(endpoint, text, counted):
        return None
    if await count(greeting()) == counted:
        # It gives every prompt the same number, so its numbers tell us nothing.
        _read_whole[server] = float("inf")
        return None
    # The words go first, or a server that leaves cached tokens out would count only them.
    longer = replace(prompt, system="note " * _ADDED_WORDS + prompt.system, max_tokens=16)
    if await count(longer) >= counted + _ADDED_WORDS // 2:
        _read_whole[server] = len(text)
        return None
    half = counted - _OLLAMA_KEEPS
    return 2 * half if _is_usual_window(half) else counted


def _is_suspicious(endpoint: Endpoint, text: str, counted: int) -> bool:
    """Whether the number is lower than any tokenizer would give, or is exactly a window's size."""
    if counted < _SHORTEST_CUT:
        return False
    if _is_usual_window(counted) or _is_usual_window(counted - _OLLAMA_KEEPS):
        return endpoint.self_hosted or counted < estimate_tokens(text)
    return counted < _TOLERANCE * min(len(_PIECE.findall(text)), estimate_tokens(text))


def _is_usual_window(tokens: int) -> bool:
    return tokens.bit_count() == 1  # A power of two.
