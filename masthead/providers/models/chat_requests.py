"""Builds a chat request, leaving out the parameters that its server has refused before."""

import json
import re
import sys
from collections import defaultdict
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from masthead.models.prompt import Prompt
from masthead.providers.models.model_endpoints import Endpoint
from masthead.providers.models.model_errors import Fault

LOW_TEMPERATURE = 0.1

_SHAPE = frozenset({"type", "enum", "const"})
_BOUNDS = frozenset({"minItems", "maxItems", "maxLength"})
_LONGEST_REPEAT = 1999  # llama.cpp refuses to build a grammar that repeats a rule more often.
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
_NOT_UNDERSTOOD = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not permitted|not allowed", re.I
)
# The parameters that a request can do without, each with the words of an error that refuses it.
_OPTIONAL = {
    "response_format": r"response.format|json.schema|json.object|grammar|requested parameters",
    "stream_options": r"stream_options|include_usage",
    "reasoning_effort": r"reasoning|think",
    "prompt_cache_options": r"prompt.cache",
    "enable_thinking": r"enable_thinking",
    "temperature": r"temperature",
    "stream": r"verified to stream|'param': 'stream'|streaming is not",
}
_TOO_HIGH = re.compile(r"too large|less than|at most|range|maximum|exceed|<=|>", re.I)
_LOWEST_CEILING = 2048

_refused: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
_ceilings: dict[tuple[str, str], int] = {}  # The highest token limit that each model accepts.


def request_body(endpoint: Endpoint, prompt: Prompt) -> dict[str, Any]:
    refused = _refused[endpoint.url, endpoint.name]
    limit = next(n for n in (endpoint.provider.token_limit, *_TOKEN_LIMITS) if n not in refused)
    body: dict[str, Any] = {
        "model": endpoint.name,
        limit: min(prompt.max_tokens, _ceilings.get((endpoint.url, endpoint.name), sys.maxsize)),
        "stream": True,
        "stream_options": {"include_usage": True},
        **endpoint.provider.extras,
    }
    # Local models ramble at Ollama's default temperature, and obey length limits in a schema.
    is_local = endpoint.self_hosted or prompt.small
    if is_local:
        body["temperature"] = LOW_TEMPERATURE

    system = prompt.system
    if prompt.schema:
        schema = strict_schema(prompt.schema, bounded=is_local)
        if endpoint.provider.structure == "json_schema" and "json_schema" not in refused:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": prompt.schema.__name__, "strict": True, "schema": schema},
            }
        else:
            compact = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
            system += f"\n\nReply with one JSON object that fits this schema:\n{compact}"
            if endpoint.provider.structure != "prompt" and "json_object" not in refused:
                body["response_format"] = {"type": "json_object"}

    messages = {"system": system, "user": prompt.user}
    body["messages"] = [{"role": role, "content": text} for role, text in messages.items() if text]
    if "stream" in refused:
        del body["stream_options"]
    return {name: value for name, value in body.items() if name not in refused}


def learn_refusal(endpoint: Endpoint, body: dict[str, Any], fault: Fault) -> str | None:
    """If the server refused an optional parameter, remember that and return its name."""
    if fault.status not in {400, 404, 422} or (
        fault.status == 404 and "requested parameters" not in fault.details  # From OpenRouter.
    ):
        return None
    refused = _refused[endpoint.url, endpoint.name]
    # Errors quote the model's name, which may hold any of the words looked for.
    complaint = fault.details.replace(endpoint.name, "") if "-" in endpoint.name else fault.details
    for name, other in (_TOKEN_LIMITS, _TOKEN_LIMITS[::-1]):
        named = name in body and name in complaint and _NOT_UNDERSTOOD.search(complaint)
        if named and other not in refused:
            refused.add(name)
            return name
        if (
            body.get(name, 0) > _LOWEST_CEILING
            and name in complaint
            and _TOO_HIGH.search(complaint)
        ):
            numbers = map(int, re.findall(r"\b\d{4,7}\b", complaint))
            lower = [number for number in numbers if _LOWEST_CEILING <= number < body[name]]
            ceiling = max(lower, default=max(_LOWEST_CEILING, body[name] // 2))
            _ceilings[endpoint.url, endpoint.name] = ceiling
            return f"{name} above {ceiling}"
    for name, words in _OPTIONAL.items():
        if name in body and re.search(words, complaint, re.I):
            part: str = body[name]["type"] if name == "response_format" else name
            refused.add(part)
            return part
    return None


@lru_cache(maxsize=256)
def strict_schema(model: type[BaseModel], *, bounded: bool = False) -> dict[str, Any]:
    """The reply's JSON schema without titles or descriptions, since each call pays for them."""
    whole = model.model_json_schema()
    kept = _SHAPE | _BOUNDS if bounded else _SHAPE

    def compact(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return compact(whole["$defs"][node["$ref"].rpartition("/")[2]])
        short = {
            key: value
            for key, value in node.items()
            if key in kept and not (key in _BOUNDS and value > _LONGEST_REPEAT)
        }
        if "const" in short:
            short["enum"] = [short.pop("const")]
        if choices := node.get("anyOf") or node.get("oneOf"):
            short["anyOf"] = [compact(choice) for choice in choices]
        if "items" in node:
            short["items"] = compact(node["items"])
        if "properties" in node:
            short["properties"] = {name: compact(part) for name, part in node["properties"].items()}
            short["required"] = list(node["properties"])
            short["additionalProperties"] = False
        return short

    return compact(whole)
