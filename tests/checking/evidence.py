"""Passages to check drafts against."""

from datetime import date

from masthead.agents import fact_checker
from masthead.agents.briefing import Briefing
from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.publishing.assembling import HeadedDraft, compose

ACME = (
    "Acme's sales rose 4.2% to $1,200 million in 2023. Its chief executive said "
    '"we have never seen such strong demand". The company employs 8,450 people in Ohio.'
)
BETA = "Beta Corp sold $300 million of widgets in 2023. It opened a plant on 5 March 2022."
LOBSTERS = (
    "Lobsters live on rocky and sandy bottoms in all oceans. They eat fish, molluscs and worms."
)


def excerpt(name, text, **source):
    source = Source(**{"id": f"source-{name}", "title": "Notes", "retrieved_at": "", **source})
    return Excerpt(passage=Passage(id=name, source=source.id, text=text), source=source)


def evidence_of(*texts):
    return {f"p{label}": excerpt(f"p{label}", text) for label, text in enumerate(texts, 1)}


EVIDENCE = evidence_of(ACME, BETA, LOBSTERS)


def parsed(markdown):
    return parse_draft(markdown, list(EVIDENCE))


def checked(markdown, evidence=EVIDENCE, **fields):
    return check_draft(parse_draft(markdown, list(evidence)).but(**fields), evidence)


def texts(draft):
    return [statement.text for statement in draft.statements]


def verdict(statement):
    return "wrong" if statement.fault else "cannot tell" if statement.unplaced else "holds"


def asked(draft, evidence=EVIDENCE, window=32_000):
    """The Fact Checker's prompt, and what went into it."""
    return fact_checker.prompt(Briefing("", "en", date(2026, 3, 5), window), draft, evidence)


def judged(draft, evidence=EVIDENCE, at=None, v="yes", fails=()):
    """After one call, in which the Fact Checker points at the lines that have the words `at`.

    It passes every claim apart from those whose ids are in `fails`.
    """
    _, shown = asked(draft, evidence)
    lines = [evidence[s.passage].passage.text[s.start : s.end] for s in shown.lines]
    pointed = [n for n, line in enumerate(lines, 1) if at is None or any(w in line for w in at)]
    reply = fact_checker.FactCheck(
        failures=[{"claim": number, "problem": "It is not so."} for number in fails],
        verdicts=[{"n": s.id, "v": v, "at": pointed} for s in shown.statements],
    )
    return fact_checker.marked(shown, reply)


def published(draft, evidence=EVIDENCE):
    return compose([HeadedDraft(heading="", role="body", draft=draft)], evidence)
