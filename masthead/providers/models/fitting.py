"""Sets a prompt's token limit, window and timeout, and takes the usable text from its reply."""

import json
from dataclasses import replace
from functools import lru_cache

from pydantic import BaseModel

from masthead.errors import ContextOverflow, Rejected, SpoiledReply
from masthead.models.prompt import Completion, Prompt
from masthead.models.team import Team
from masthead.providers.models.model_endpoints import reasoning_allowance
from masthead.sentences import without_last_sentence
from masthead.text import estimate_tokens

SMALLEST_WINDOW = 1024
HOSTED_SILENCE_SECONDS, LOCAL_SILENCE_SECONDS = 90, 900


def with_room(model: str, prompt: Prompt, window: int, failures: int) -> Prompt:
    """Raises the token limit to allow for thinking, and doubles it after each failed attempt."""
    wanted = (prompt.max_tokens + reasoning_allowance(model)) * min(2**failures, 6)
    spare = window - int(prompt_tokens(prompt) * 1.15)
    return replace(prompt, max_tokens=max(prompt.max_tokens, min(wanted, spare)))


def smaller_window(model: str, prompt: Prompt, window: int, overflow: ContextOverflow) -> int:
    # If the prompt was already fitted to the window that the server names, we counted its tokens
    # too low, and must shrink it further.
    sent = prompt_tokens(prompt) + prompt.max_tokens
    named = overflow.window if overflow.window and overflow.window < window else None
    smaller = named or min(window, sent) * 2 // 3
    if smaller < SMALLEST_WINDOW:
        raise Rejected(f"The context window of {model} is too small. {overflow}") from None
    return smaller


def with_sampling(team: Team, model: str, prompt: Prompt) -> Prompt:
    """A small model is sampled at a low temperature, and its server bounds the reply's length."""
    return replace(prompt, small=team.is_small(model))


def calls_at_once(team: Team, model: str) -> int | None:
    """A small model's calls share one processor, so they take turns. None: no limit."""
    return 1 if team.is_small(model) else None


def silence_seconds(team: Team, model: str, attempt: int) -> float:
    """How long a model may say nothing."""
    hosted = HOSTED_SILENCE_SECONDS * min(attempt, 3)
    return team.model_timeout or (LOCAL_SILENCE_SECONDS if team.is_small(model) else hosted)


def usable_text(model: str, prompt: Prompt, reply: Completion) -> str:
    if reply.refusal:
        raise Rejected(f"{model} refused to answer.")
    if reply.cut and (prompt.schema or not reply.text.strip()):
        raise SpoiledReply(f"The reply of {model} was cut off.")
    return (reply.cut and without_last_sentence(reply.text)) or reply.text


def schema_text(prompt: Prompt) -> str:
    return _as_json(prompt.schema) if prompt.schema else ""


@lru_cache(maxsize=64)
def _as_json(schema: type[BaseModel]) -> str:
    return json.dumps(schema.model_json_schema())


def prompt_tokens(prompt: Prompt) -> int:
    return estimate_tokens(prompt.system + prompt.user + schema_text(prompt))
