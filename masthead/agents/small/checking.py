"""What a small Fact Checker is asked, and where its word is not taken."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, create_model

from masthead.agents.briefing import at_most
from masthead.checking.attribution import Evidence, texts_of
from masthead.checking.support import overlap, unknown_names
from masthead.models.draft import Statement
from masthead.sentences import sentence_spans
from masthead.text import is_mostly_cjk, terms
from masthead.wording import fold, is_negated, plain

INSTRUCTIONS = """\
You are the Fact Checker. Most claims are right. In "failures", list a claim only if its source \
says something different; if all are right, leave it empty. In "quotes", for each claim marked \
(quote), copy the words of its source that say the same. Reply in JSON."""

MOST_QUOTES = 3
_MOST_FAILURES = 3
_ECHO = 0.7
_BEARS_ON = 0.25  # The share of a claim's terms in a small model's quote.


def schema(seen: Sequence[Statement]) -> type[BaseModel]:
    """Its grammar lets it name only these statements, and keeps its remarks short."""
    fields = {"failures": _remarks(tuple(s.id for s in seen), "problem", _MOST_FAILURES)}
    if unquoted := tuple(statement.id for statement in seen if statement.needs_quote):
        fields["quotes"] = _remarks(unquoted, "quote", MOST_QUOTES)
    return create_model("FactCheck", **fields)


@lru_cache(maxsize=256)
def _remarks(ids: tuple[int, ...], name: str, most: int) -> Any:
    fields: dict[str, Any] = {"claim": (Literal[ids], ...), name: (str, at_most(characters=120))}
    remark: Any = create_model("Remark", **fields)
    return list[remark], at_most(min(most, len(ids)))


def is_noise(problem: str, statement: Statement, evidence: Evidence) -> bool:
    """A small model fills the list of failures with copies of claims."""
    said = set(terms(problem)[:-1])  # Its last word may be cut short.
    echoes = len(said & set(terms(statement.text))) >= _ECHO * len(said)
    denies = is_negated(problem) != is_negated(statement.text)
    return (echoes and not denies) or is_verbatim(statement, evidence)


def brings_a_name(statement: Statement, evidence: Evidence) -> bool:
    """A small writer fills in names from memory, and a small checker does not notice."""
    texts = texts_of(evidence.values())
    cited = (evidence[passage].passage.text for passage in statement.passages)
    same_script = any(is_mostly_cjk(text) == is_mostly_cjk(statement.text) for text in cited)
    return same_script and bool(unknown_names(plain(statement.text), texts))


def is_beside_the_point(quote: str, claim: str) -> bool:
    """Asked for a quote, a small model copies any words of the passage."""
    return is_mostly_cjk(quote) == is_mostly_cjk(claim) and overlap(claim, quote).share < _BEARS_ON


def is_verbatim(statement: Statement, evidence: Evidence) -> bool:
    """Whether it is, word for word, one or more whole sentences of a passage that it cites."""
    wanted = _spelling(plain(statement.text))
    for name in statement.passages:
        if wanted and name in evidence:
            text = evidence[name].passage.text
            sentences = [_spelling(text[start:end]) for start, end in sentence_spans(text)]
            if f" {wanted} " in f" {' '.join(sentences)} " and _is_run_of(wanted, sentences):
                return True
    return False


def _spelling(text: str) -> str:
    """Keeps what changes a meaning: signs, decimal points and question marks."""
    words = re.findall(r"[-+]?\d+(?:[.,]\d+)*|[^\W\d_]|[%$€£¥<>?？]", fold(text).lower())
    return " ".join(words)


def _is_run_of(wanted: str, sentences: list[str]) -> bool:
    for first in range(len(sentences)):
        rest = f"{wanted} "
        for sentence in sentences[first:]:
            if not rest.startswith(f"{sentence} "):
                break
            if not (rest := rest[len(sentence) + 1 :]):
                return True
    return False
