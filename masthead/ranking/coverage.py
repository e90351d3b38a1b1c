"""Whether passages bear on some queries, and whether there are enough of them."""

from collections.abc import Sequence

from masthead.models.evidence import Excerpt
from masthead.ranking.keywords import characters, keywords
from masthead.text import count_words


def is_relevant(queries: Sequence[str], excerpt: Excerpt) -> bool:
    """A lenient floor: false only for a passage that plainly has nothing to do with any query."""
    held = _words(excerpt)
    return (excerpt.similarity or 0.0) >= 0.35 or any(
        len(held & (asked := set(keywords(query)))) >= 0.25 * len(asked) for query in queries
    )


def is_thin(queries: Sequence[str], excerpts: Sequence[Excerpt], words: int) -> bool:
    """Whether there is too little relevant text to write that many words from."""
    return sum(count_words(e.passage.text) for e in excerpts if is_relevant(queries, e)) < words


def _words(excerpt: Excerpt) -> set[str]:
    whole = f"{excerpt.source.title}\n{excerpt.passage.locator}\n{excerpt.passage.text}"
    return {*keywords(whole), *characters(whole)}
