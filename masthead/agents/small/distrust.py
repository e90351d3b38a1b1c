"""Where a small Fact Checker's word is not taken."""

import re

from masthead.checking.attribution import Evidence, texts_of
from masthead.checking.support import assess, overlap, unknown_names
from masthead.drafts.sentences import sentence_spans
from masthead.models.draft import Statement
from masthead.text import is_mostly_cjk, terms
from masthead.wording import fold, is_negated, plain

_ECHO = 0.7
_NOT_MENTIONED = re.compile(r"\bnot (?:\w+ly )?mention|[未没]有?提[到及]")
_BEARS_ON = 0.25  # The share of a claim's terms in a small model's quote.


def is_noise(problem: str, statement: Statement, evidence: Evidence) -> bool:
    """A small model fills the list of failures with copies of claims, and with a stock phrase."""
    if _NOT_MENTIONED.search(problem):
        cited = [evidence[passage].passage.text for passage in statement.passages]
        if assess(plain(statement.text), cited).supported:
            return True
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
