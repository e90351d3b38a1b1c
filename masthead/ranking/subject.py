"""What a request is about, apart from how it is asked."""

import re
from collections.abc import Sequence

from masthead.models.evidence import Excerpt
from masthead.ranking.keywords import keyword_set

_OFF_SUBJECT_WEIGHT = 0.3
_NAMED_SHARE = 0.75
# "List" and "outline" may open a subject too ("list prices"), so they need what follows a verb.
_REQUEST = re.compile(
    r"""(?:(?:please|briefly|(?:can|could|would)\ you),?\ )*
    (?:summari[sz]e|describe|explain|discuss|analy[sz]e|evaluate|investigate|tell\ (?:me|us)\ about
      |compare(?:\ and\ contrast)?
      |(?:list|outline|detail|identify|review|research|assess|trace)(?=\ (?:the|how|what|why)\b)
      |(?:write|give|provide|prepare)(?:\ me|\ us)?\ an?\ (?:\w+\ )?
        (?:report|overview|summary|account|briefing|analysis)\ (?:on|of|about))
    :?\ (?:the\ (?:(?:most\ )?(?:notable|key|main|major|important|significant)\ )?
      (?:(?:aspects|points|details)\ of\ (?:the\ )?)?)?
    |(?:请|請|[帮幫]我|[简簡]要|[详詳][细細])+(?:[总總][结結]|概述|介[绍紹]|[说說]明|分析|描述|比[较較])(?:一下)?
    |(?:[总總][结結]|概述|介[绍紹]|[说說]明|分析|描述|比[较較])一下""",
    re.VERBOSE | re.IGNORECASE,
)


def subject_of(request: str) -> str:
    """Without the "Summarize the notable" that opens it, which an engine would look for too."""
    opening = _REQUEST.match(request)
    return (opening and request[opening.end() :].strip()) or request


def about(thing: str, text: str, things: Sequence[str]) -> str:
    """A query that speaks of several `things`, turned to only one of them."""
    for other in sorted(things, key=len, reverse=True):
        name = re.escape(other)
        text = re.sub(rf"(?<![a-z0-9]){name}(?![a-z0-9])", " ", text, flags=re.IGNORECASE)
    return " ".join([thing, *text.split()])


def names(thing: str, *texts: str) -> bool:
    wanted = keyword_set(thing)
    held = wanted.intersection(word for text in texts for word in keyword_set(text))
    return len(held) >= _NAMED_SHARE * len(wanted)


def on_subject(ranked: Sequence[Excerpt], query: str, subject: str) -> list[Excerpt]:
    """Lower the passages that lack the words which the query takes from the report's question.

    Those words are in most of the pages that were read for it, so BM25 gives them little weight,
    and a stray page that has one of the query's other words would come first.
    """
    wanted = keyword_set(query) & keyword_set(subject)

    def weighed(excerpt: Excerpt) -> Excerpt:
        held = keyword_set(excerpt.source.title) | keyword_set(excerpt.passage.text)
        weight = 1 - (1 - _OFF_SUBJECT_WEIGHT) * len(wanted - held) / max(1, len(wanted))
        return excerpt.but(score=excerpt.score * weight)

    return sorted(map(weighed, ranked), key=lambda excerpt: -excerpt.score)
