"""Compares the sentences of anyone's report with the pages that they cite."""

from collections.abc import Mapping
from typing import Literal

from pydantic import SkipValidation

from masthead.checking.citations import CitedSentence, parse_report
from masthead.checking.grounding import Particulars
from masthead.checking.support import assess, overlap
from masthead.models.base import Frozen
from masthead.models.evidence import Excerpt, Reading
from masthead.phrases import Phrase
from masthead.text import is_mostly_cjk

__all__ = ["CitedSentence", "Finding", "judge", "parse_report"]

_MOST_EXCERPTS, _SEARCHED_FOR_FIGURES = 3, 30


class Finding(Frozen):
    text: str
    status: Literal["supported", "unsupported", "uncited", "unreadable", "unchecked"]
    passage: str = ""  # The closest one, also when it does not support the sentence.
    quote: str = ""  # The words of that passage which bear on it.
    url: str = ""
    reason: SkipValidation[str] = ""  # Validation would make a Phrase a plain string.
    excerpts: tuple[Excerpt, ...] = ()
    addresses: dict[str, str] = {}  # For each excerpt's passage, its page as the report cites it.
    final: bool = False  # The pages lack one of its figures, which no Fact Checker can overrule.


def judge(sentence: CitedSentence, pages: Mapping[str, Reading | None]) -> Finding:
    """`pages` holds each cited address, or None for one that could not be read."""
    claim = sentence.text
    if not sentence.urls:
        return Finding(
            text=claim, status="uncited", reason=Phrase("cites_nothing", "It cites no address.")
        )
    read = {url: page for url in sentence.urls if (page := pages.get(url)) and page.passages}
    unread = [url for url in sentence.urls if url not in read]
    if not read:
        reason: str = Phrase("no_page_read", "No page that it cites could be read.")
        return Finding(text=claim, status="unreadable", url=unread[0], reason=reason)
    ranked = [
        (url, Excerpt(passage=passage, source=page.source))
        for url, page in read.items()
        for passage in page.passages
    ]
    ranked.sort(key=lambda found: -overlap(claim, found[1].passage.text).share)
    ranked = ranked[:_MOST_EXCERPTS] + _with_further_figures(claim, ranked)
    url, best = ranked[0]
    titles = [f"{p.source.title}\n\n{(p.source.published or '')[:10]}" for p in read.values()]
    verdict = assess(claim, [*titles, *(p.text for page in read.values() for p in page.passages)])
    finding = Finding(
        text=claim,
        status="supported",
        passage=best.passage.text,
        quote=overlap(claim, best.passage.text).quote,
        url=url,
        addresses={excerpt.passage.id: cited for cited, excerpt in ranked},
        excerpts=tuple(excerpt for _, excerpt in ranked),
    )
    if verdict.supported:
        return finding
    if unread:
        reason = Phrase(
            "one_page_unread",
            "A page that it cites could not be read, and the others do not support it.",
        )
        return finding.but(status="unreadable", url=unread[0], reason=reason)
    reason = verdict.reason
    if not verdict.final and is_mostly_cjk(claim) != is_mostly_cjk(best.passage.text):
        reason = Phrase(
            "page_in_other_language",
            "The page is in another language, which only a model can judge.",
        )
    return finding.but(status="unsupported", reason=reason, final=verdict.final)


def _with_further_figures(
    claim: str, ranked: list[tuple[str, Excerpt]]
) -> list[tuple[str, Excerpt]]:
    """Passages beyond the closest ones, where those lack some of the claim's figures."""
    further, absent = [], Particulars.of(claim)
    for place, (url, excerpt) in enumerate(ranked[:_SEARCHED_FOR_FIGURES]):
        rest = absent.absent_from([excerpt.passage.text])
        further += [(url, excerpt)] * (place >= _MOST_EXCERPTS and len(rest) < len(absent))
        absent = rest
    return further
