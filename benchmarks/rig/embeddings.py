"""OpenAI-compatible embeddings: a deterministic hashed bag of words."""

from __future__ import annotations

import asyncio
import base64
import math
import zlib
from array import array
from collections import Counter, defaultdict

from aiohttp import web

from benchmarks.rig.gate import call_of
from benchmarks.rig.text import count_tokens, terms

LATENCY = 0.15
DEFAULT_DIMENSIONS, MAX_DIMENSIONS = 1536, 8192
# Plain bag-of-words cosines fall below the thresholds people choose for real models.
# A component that all vectors share lifts them: cosine = FLOOR + (1 - FLOOR) * plain cosine.
FLOOR = 0.3


def vector(item: str | list[int], dimensions: int) -> array[float]:
    words = terms(item) if isinstance(item, str) else map(str, item)
    weights: dict[int, float] = defaultdict(float)
    for word, count in Counter(words).items():
        digest = zlib.crc32(word.encode())
        sign = 1 if digest & 1 else -1
        weights[1 + (digest >> 1) % (dimensions - 1)] += sign * (1 + math.log(count))
    length = math.hypot(*weights.values())
    values = array("f", [0.0]) * dimensions
    values[0] = math.sqrt(FLOOR) if length else 1.0
    for index, weight in weights.items():
        values[index] = math.sqrt(1 - FLOOR) * weight / (length or 1)
    return values


async def embed(request: web.Request) -> web.Response:
    call = call_of(request)
    given, dimensions = call.body.get("input"), call.body.get("dimensions") or DEFAULT_DIMENSIONS
    if not given or not isinstance(given, str | list):
        return call.error(400, "invalid_value", "input must be a non-empty string or array.")
    if not isinstance(dimensions, int) or not 2 <= dimensions <= MAX_DIMENSIONS:
        return call.error(400, "invalid_value", f"dimensions must be 2 to {MAX_DIMENSIONS}.")
    items = [given] if isinstance(given, str) or isinstance(given[0], int) else given
    packed = call.body.get("encoding_format") == "base64"
    vectors = await asyncio.to_thread(lambda: [vector(item, dimensions) for item in items])
    data = [
        {
            "object": "embedding",
            "index": index,
            "embedding": base64.b64encode(values).decode() if packed else values.tolist(),
        }
        for index, values in enumerate(vectors)
    ]
    tokens = sum(count_tokens(item) if isinstance(item, str) else len(item) for item in items)
    call.entry.tokens_in = tokens
    response = web.json_response(
        {
            "object": "list",
            "data": data,
            "model": call.entry.model,
            "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
        }
    )
    await call.until(LATENCY)
    return response
