"""A second opinion on the best results, from a model that reads query and passage together."""

from collections.abc import Sequence

from masthead.models.evidence import Excerpt
from masthead.providers.models.local_encoders import rerank

DEPTH = 20  # The model is slow on a CPU, so it reads only the best.
RERANKER_SHARE = 0.3


def reranked(repo: str, query: str, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """The excerpts in their new order, with scores from 0 to 1. Slow: call it in a thread."""
    opinions = rerank(repo, query, [excerpt.passage.text for excerpt in excerpts[:DEPTH]])
    # Excerpts that the model did not score get its lowest score, so they stay below the others.
    opinions += [min(opinions, default=0.0)] * len(excerpts[DEPTH:])
    blended = [
        excerpt.but(score=(1 - RERANKER_SHARE) * excerpt.score + RERANKER_SHARE * opinion)
        for excerpt, opinion in zip(excerpts, opinions, strict=True)
    ]
    return sorted(blended, key=lambda excerpt: (-excerpt.score, excerpt.passage.id))
