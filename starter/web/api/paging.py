"""A list that can grow comes as `items`, with `next` to give as the next page's `cursor`."""

from collections.abc import Sequence
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel

T = TypeVar("T")

PageSize = Annotated[int, Query(ge=1, le=200)]
Offset = Annotated[int, Query(ge=0, le=1_000_000, description="The `next` of the page before.")]
SearchText = Annotated[str, Query(max_length=500)]


class Paged(BaseModel, Generic[T]):
    items: list[T]
    next: str | None


def page_of(everything: Sequence[T], cursor: int, limit: int) -> Paged[T]:
    end = cursor + limit
    return Paged(items=everything[cursor:end], next=str(end) if end < len(everything) else None)
