"""Finds passages that copy one another, so that they are never counted as two sources."""

from collections.abc import Iterable
from functools import lru_cache

from masthead.models.evidence import Excerpt
from masthead.wording import stems

_SHINGLE = 4
_FEWEST_SHARED = 5
_COPIED_SHARE = 0.5


def independent_groups(excerpts: Iterable[Excerpt]) -> list[list[Excerpt]]:
    """Groups the passages of one source, and those of sources that copy one another."""
    groups: list[list[Excerpt]] = []
    for excerpt in excerpts:
        akin = [group for group in groups if any(_is_akin(excerpt, other) for other in group)]
        joined = [*(member for group in akin for member in group), excerpt]
        groups = [*(group for group in groups if group not in akin), joined]
    return groups


def _is_copy(one: str, other: str) -> bool:
    """Whether much of the shorter text stands word for word in the longer."""
    first, second = _shingles(one), _shingles(other)
    shared = len(first & second)
    fewest = min(len(first), len(second))
    return first == second or shared >= max(_FEWEST_SHARED, _COPIED_SHARE * fewest)


def _is_akin(one: Excerpt, other: Excerpt) -> bool:
    return _origin(one) == _origin(other) or _is_copy(one.passage.text, other.passage.text)


def _origin(excerpt: Excerpt) -> str:
    """Its address, so that a page which was fetched twice counts once."""
    address = excerpt.source.url.partition("#")[0].partition("://")[2]
    return address.removeprefix("www.").rstrip("/") or excerpt.source.id


@lru_cache(maxsize=256)
def _shingles(text: str) -> frozenset[tuple[str, ...]]:
    words = stems(text)
    return frozenset(
        tuple(words[i : i + _SHINGLE]) for i in range(max(1, len(words) - _SHINGLE + 1))
    )
