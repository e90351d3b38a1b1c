"""Where the words of a search stand in a passage that it found."""

import re

from masthead.keywords import fold, keyword_set
from masthead.text import CJK

_WORD_OR_CHARACTER = re.compile(rf"(?P<character>[{CJK}])|(?:(?![{CJK}])[^\W_][\u0300-\u036f]*)+")


def found_words(query: str, text: str) -> tuple[tuple[int, int], ...]:
    """Spans in code points. As in the search, endings, case and accents do not matter."""
    asked, spans = keyword_set(query), list[tuple[int, int]]()
    for found in _WORD_OR_CHARACTER.finditer(text):
        start, end = found.span()
        if found["character"] and fold(text[start : end + 1]) in asked:
            end = min(end + 1, len(text))
        elif not keyword_set(found[0]) & asked:
            continue
        if spans and not text[spans[-1][1] : start].strip(" "):
            start = spans.pop()[0]
        spans.append((start, end))
    return tuple(spans)
