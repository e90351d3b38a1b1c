"""The checks that code makes on every statement. No vote overrides them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from masthead.checking.attribution import LOW, Attribution, Evidence, particulars_of, texts_of
from masthead.checking.figures.arithmetic import Miscalculated, derive
from masthead.checking.grounding import Particulars, is_grounded, scrub
from masthead.checking.quotations import find_quote
from masthead.drafts.mending import is_lead_in
from masthead.drafts.prose import has_layout
from masthead.drafts.sentences import sentence_spans
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.text import is_mostly_cjk, one_line
from masthead.wording import fold, plain

__all__ = ["Evidence", "check_draft", "find_quote", "is_grounded", "is_verbatim", "scrub"]

_UNCITED = "It cites no passage. Cite the one that says so, mark it [analysis], or delete it."
_RUN_TOGETHER = "A table or heading of its source is run into it. Write it as a sentence."
_TEX_NOISE = re.compile(r"[\^_]\{?\d\}?|\\[,;! ]|[{}]")


def check_draft(draft: Draft, evidence: Evidence) -> Draft:
    """Fills in each statement's passages, quote, derivation and fault."""
    shown = {name: evidence[name] for name in draft.evidence if name in evidence}
    headers = {s.block: s.text for s in draft.statements if s.kind == "header"}
    checked = []
    for statement in draft.statements:
        cited = tuple(name for name in statement.passages if name in shown)
        statement = statement.but(passages=cited, derivation=None, fault="", needs_quote=False)
        if statement.kind in ("sentence", "item", "heading") and has_layout(statement.text):
            statement = statement.but(fault=_RUN_TOGETHER)
        elif statement.kind == "sentence" and statement.text.endswith("..."):
            statement = statement.but(fault="It breaks off. Finish it, or delete it.")
        elif not statement.is_claim or is_lead_in(statement):
            statement = _check_frame(statement, shown)
        elif not _is_reasoning(statement):
            statement = _check_claim(statement, headers.get(statement.block, ""), shown)
        checked.append(statement)
    passing = [s for s in checked if s.passages and not (s.analysis or s.fault or s.doubt)]
    return draft.but(
        statements=tuple(
            _check_reasoning(s, passing, shown) if _is_reasoning(s) else s for s in checked
        )
    )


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


def _is_reasoning(statement: Statement) -> bool:
    return statement.analysis and not statement.calculation and not is_lead_in(statement)


def _check_claim(statement: Statement, header: str, shown: Evidence) -> Statement:
    claim = Attribution(particulars_of(statement.text, header))
    cited = [shown[name] for name in statement.passages]
    # The inputs of a sum, or both sides of a dispute, lie in passages that share few of its words.
    keeps_all = statement.calculation or (statement.disputed and not claim.absent_from(cited))
    if not (keeps_all and cited):
        cited = claim.choose(cited, list(shown.values()))
    statement = statement.but(passages=tuple(excerpt.passage.id for excerpt in cited))
    if not cited:
        return statement.but(fault=_UNCITED, quote="")
    absent = claim.absent_from(cited)
    if statement.calculation and absent.figures:
        try:
            derivation, rest = derive(statement.calculation, absent.figures, texts_of(cited))
        except Miscalculated as error:
            return statement.but(fault=str(error), quote="")
        statement, absent = statement.but(derivation=derivation), replace(absent, figures=rest)
    if absent:
        return statement.but(fault=_fault_of_claim(absent, cited), quote="")
    needs_quote = claim.share_in(cited) < LOW and not statement.derivation
    quote = statement.quote
    if not quote or not any(quote in excerpt.passage.text for excerpt in cited):
        quote = "" if needs_quote else claim.overlap(claim.closest(cited)).quote
    return statement.but(quote=quote, needs_quote=needs_quote)


def _fault_of_claim(absent: Particulars, cited: Sequence[Excerpt]) -> str:
    if absent.figures:
        return (
            f"No cited passage has {_named(absent)}. Use the passage's own figure, cite the passage"
            " that has it, show a derived one with [calc: …], or leave it out."
        )
    if absent.quotations:
        scripts = {is_mostly_cjk(excerpt.passage.text) for excerpt in cited}
        if is_mostly_cjk(absent.quotations[0].words) not in scripts:
            return "A translation is no quotation. Drop the quotation marks, or quote the original."
        return f"No cited passage has {_named(absent)}. Quote it exactly, or drop the marks."
    return "It gives a web address or DOI that no cited passage has. Leave it out."


def _check_reasoning(statement: Statement, passing: list[Statement], shown: Evidence) -> Statement:
    """Analysis may reuse a figure of the draft's own claims, and then cites what they cite."""
    cited = list(statement.passages)
    absent = particulars_of(statement.text).without_small_counts()
    absent = absent.absent_from(texts_of(shown[name] for name in cited))
    for claim in passing:
        if absent and len(rest := absent.absent_from([plain(claim.text)])) < len(absent):
            absent = rest
            cited += [name for name in claim.passages if name not in cited]
    if absent:
        advice = "Cite its passage in place of [analysis], or leave it out."
        return statement.but(fault=f"Analysis may not bring in {_named(absent)}. {advice}")
    return statement.but(passages=tuple(cited))


def _check_frame(statement: Statement, shown: Evidence) -> Statement:
    """Headings, headers, chart titles, limits, lead-ins and formulas cite nothing themselves."""
    if statement.kind == "math":
        found = Particulars.of(
            _TEX_NOISE.sub(" ", statement.text.replace("{,}", ",").replace("\\%", "%"))
        )
        constants = [f for f in found.figures if f.is_small_count or f.text in ("100", "100%")]
        found = replace(found, figures=[f for f in found.figures if f not in constants])
    else:
        found = particulars_of(statement.text).without_small_counts()
    if absent := found.absent_from(texts_of(shown.values())):
        return statement.but(fault=f"No passage has {_named(absent)}. Leave it out.")
    return statement


def _named(absent: Particulars) -> str:
    if absent.figures:
        listed = ", ".join(dict.fromkeys(figure.text for figure in absent.figures[:4]))
        return f"the {'date' if absent.figures[0].dates else 'figure'} {listed}"
    if absent.quotations:
        return f"the quotation “{one_line(absent.quotations[0].words, 60)}”"
    return "this web address"
