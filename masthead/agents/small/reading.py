"""Passages as plain sentences. A small model copies any table, heading or code that it is shown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from masthead.drafts.prose import prose_of
from masthead.models.evidence import Excerpt, Source
from masthead.sentences import split_sentences
from masthead.text import estimate_tokens, is_mostly_cjk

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


def other_language(source: Source, text: str, language: str) -> str:
    """That of a source with this text, unless it is `language`."""
    # A page's template often declares another language than its text is in.
    is_credible = source.language.startswith(("zh", "ja", "ko")) == is_mostly_cjk(text)
    own = (source.language if is_credible else "") or ("zh" if is_mostly_cjk(text) else "en")
    return own if own.partition("-")[0] != language.partition("-")[0] else ""


def needs_translating(excerpt: Excerpt, language: str) -> bool:
    return bool(other_language(excerpt.source, as_read(excerpt).passage.text, language))


def language_to_write_in(excerpts: Iterable[Excerpt], language: str) -> str:
    """That of most of their text."""
    shares: Counter[str] = Counter({language: 0})
    for each in map(as_read, excerpts):
        own = other_language(each.source, each.passage.text, language) or language
        shares[own] += estimate_tokens(each.passage.text)
    return max(shares, key=shares.__getitem__)


def as_read(excerpt: Excerpt) -> Excerpt:
    return excerpt.but(passage=excerpt.passage.but(text=" ".join(sentences_of(excerpt))))


def _prose(text: str) -> list[str]:
    return [each for each in split_sentences(prose_of(text)) if _FULL_STOP.search(each.strip())]


def _in_words(what: str, total: str, file: str) -> str:
    currency = found[1] if (found := _CURRENCY.search(what)) else ""
    figure = f"{float(total):,.2f}".removesuffix(".00")
    what = _CURRENCY.sub("", what)
    if is_mostly_cjk(what):
        return f"根据表格{file}，{what}合计为{currency}{figure}。"
    return f"The total {what} in {file} is {currency}{figure}."
