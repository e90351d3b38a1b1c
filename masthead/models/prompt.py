"""What is asked of a model, and what it answers."""

from dataclasses import dataclass

from pydantic import BaseModel


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    max_tokens: int
    schema: type[BaseModel] | None = None  # None: the reply is prose.
    small: bool = False  # For a small model, which gets a low temperature and a bounded reply.


@dataclass(frozen=True)
class Completion:
    """A reply that was paid for, whether or not it can be used."""

    text: str  # Without the model's thinking.
    tokens_in: int
    tokens_out: int
    cached_tokens: int = 0  # The part of `tokens_in` that the provider's cache held.
    cache_write_tokens: int = 0  # The part that was written to that cache, at a higher price.
    cut: bool = False  # It ended at the token limit.
    refusal: str = ""  # Why the model, or a filter, withheld its answer.
