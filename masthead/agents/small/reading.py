"""Passages as plain sentences. A small model copies any table, heading or code that it is shown."""

import re
from collections.abc import Sequence

from masthead.drafts.prose import prose_of
from masthead.drafts.sentences import split_sentences
from masthead.models.evidence import Excerpt
from masthead.text import is_mostly_cjk

_TOTAL = re.compile(r"^Total (?P<what>.+): (?P<sum>-?\d+(?:\.\d+)?)$", re.MULTILINE)
_CURRENCY = re.compile(r" ?\(([$€£¥])\)$")
_FULL_STOP = re.compile(r"[.!?。！？][\"”’)）]?$")


def sentences_of(excerpt: Excerpt) -> list[str]:
    """A passage with no prose is given line by line."""
    text = excerpt.passage.text
    if excerpt.source.kind == "query" and (total := _TOTAL.search(text)):
        return [_in_words(total["what"], total["sum"], excerpt.source.file)]
    sentences = _prose(text) if excerpt.source.kind != "query" else []
    return [" ".join(each.split()) for each in sentences or text.splitlines() if each.strip()]


def readable(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """Those with prose, if any has some."""
    return [each for each in excerpts if _prose(each.passage.text)] or list(excerpts)


def needs_translating(excerpt: Excerpt, language: str) -> bool:
    """Whether a report in this language must translate it."""
    own = excerpt.source.language or ("zh" if is_mostly_cjk(excerpt.passage.text) else "en")
    return own.partition("-")[0] != language.partition("-")[0]


def as_read(excerpt: Excerpt) -> Excerpt:
    return excerpt.but(passage=excerpt.passage.but(text=" ".join(sentences_of(excerpt))))


def _prose(text: str) -> list[str]:
    return [each for each in split_sentences(prose_of(text)) if _FULL_STOP.search(each.strip())]


def _in_words(what: str, total: str, file: str) -> str:
    currency = found[1] if (found := _CURRENCY.search(what)) else ""
    figure = f"{float(total):,.2f}".removesuffix(".00")
    return f"The total {_CURRENCY.sub('', what)} in {file} is {currency}{figure}."
