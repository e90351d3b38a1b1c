"""One score from a keyword score and a vector similarity."""

VECTOR_SHARE = 0.2  # More gains little with a good model, and loses much with a poor one.


def fuse(keyword: float, similarity: float) -> float:
    """From 0 to 1, given the share of the best possible keyword score, and a cosine.

    Neither is stretched to the range of the results. A model that cannot read the language
    gives every passage much the same cosine, and a query in another language matches few of its
    words; stretching would turn either's noise into half of the score.
    """
    return (1 - VECTOR_SHARE) * keyword + VECTOR_SHARE * min(1.0, max(0.0, similarity))
