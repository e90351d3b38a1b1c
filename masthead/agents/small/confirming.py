"""Holds a small model's sentences to the words of their sources.

Such a model keeps a figure and changes what it is a figure of, as when a cost becomes a saving.
A Fact Checker of its size does not notice.
"""

import re
from collections.abc import Container, Iterator
from itertools import pairwise
from typing import NamedTuple

from masthead.agents.small.reading import needs_translating, sentences_of
from masthead.checking.attribution import Evidence
from masthead.checking.claims import check_draft
from masthead.checking.figures.matching import missing
from masthead.checking.figures.quantities import Figure
from masthead.checking.figures.units import BARE
from masthead.checking.grounding import Particulars
from masthead.checking.support import vocabulary
from masthead.drafts.mending import is_lead_in, points_back
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.report import Removal
from masthead.text import count_words
from masthead.wording import is_negated, names, plain, stems, trend

UNCONFIRMED = "Code could not confirm it in the words of a source."

_CLAUSE_END = re.compile(r", (?:and|while|but) |; |[；，](?:而|同时|并且?|且)")
_PAUSE = re.compile(r"[,;] |[，；]")
# Words that a sentence may add to its source's without saying more.
_HARMLESS = vocabulary(
    """additionally addition also however furthermore moreover about approximately around expected
    estimated annual annually yearly year per each amount total overall company according would"""
)
_OF_A_TREND = vocabulary("cost expense")
_SHARE_OF_WORDS = 0.8  # Of a clause without a figure. One with a figure may add none.
_SHARE_TO_STAND_IN = 0.5
_SENTENCES_COPIED = 4
_WHOLE_SENTENCE = re.compile(r"[^\W_a-z][^|#<>\[\]]{0,400}[.。]")
# In a report, these words would stand for another author.
_ITS_AUTHOR = re.compile(r"^I\b|\b(?:[Ww]e|[Oo]ur|[Mm]y)\b|我[们們]")


class _Said(NamedTuple):
    """A sentence of a source."""

    excerpt: Excerpt
    text: str
    before: "_Said | None"  # The sentence that it needs, as for an "It" or "This".
    is_adrift: bool  # It refers to one that its passage does not have.

    def words(self) -> frozenset[str]:
        own = vocabulary(self.text) | vocabulary(self.excerpt.source.title)
        return own | vocabulary(self.before.text) if self.before else own

    def with_its_referent(self) -> list["_Said"]:
        return [*(self.before.with_its_referent() if self.before else []), self]


def held_to_sources(draft: Draft, evidence: Evidence, language: str) -> Draft:
    """Each claim is confirmed and cited, gives way to its source's sentence, or is removed.

    A translation cannot be compared by its words, and is left to the Fact Checker.
    """
    foreign = {name for name in draft.evidence if needs_translating(evidence[name], language)}
    said = [s for s in _sentences(draft, evidence) if s.excerpt.passage.id not in foreign]
    kept: list[Statement] = []
    removed, next_id = list(draft.removed), draft.next_id
    told: dict[_Said, Statement] = {}
    for statement in draft.statements:
        text = plain(statement.text)
        is_open = statement.is_claim and not (is_lead_in(statement) or statement.fact_checked)
        grounds = _grounds(text, said) if is_open else []
        if not is_open or (not grounds and foreign.intersection(statement.passages)):
            kept.append(statement)
            continue
        if not grounds:
            removed.append(Removal(text=text, reason=UNCONFIRMED))
        to_copy = grounds[0].with_its_referent()[:-1] if grounds else _standing_in(text, said)
        for each in (each for each in to_copy if each not in told):
            told[each] = _copied(each, next_id, statement.block, draft)
            kept.append(told[each])
            next_id += 1
        if any(each not in told for each in grounds):
            kept.append(_cited(statement, grounds, draft))
            told = dict.fromkeys(grounds, kept[-1]) | told
    for skipped, following in _skipped(said, told):
        place = kept.index(told[following])
        kept.insert(place, _copied(skipped, next_id, kept[place].block, draft))
        next_id += 1
    held = draft.but(statements=tuple(kept), removed=tuple(removed), next_id=next_id)
    return check_draft(held, evidence)


def filled(draft: Draft, evidence: Evidence) -> Draft:
    """If nothing that it wrote may hold, the opening of its best passages."""
    if any(each.is_claim and not each.fault for each in draft.statements):
        return draft
    whole = filter(_can_be_copied, _sentences(draft, evidence))
    chosen = dict.fromkeys(said for each in whole for said in each.with_its_referent())
    block = 1 + max((statement.block for statement in draft.statements), default=0)
    added = [
        _copied(each, draft.next_id + n, block, draft)
        for n, each in enumerate(list(chosen)[:_SENTENCES_COPIED])
    ]
    more = draft.but(statements=(*draft.statements, *added), next_id=draft.next_id + len(added))
    return check_draft(more, evidence)


def _sentences(draft: Draft, evidence: Evidence) -> list[_Said]:
    said: list[_Said] = []
    shown = (evidence[passage] for passage in draft.evidence if passage in evidence)
    for excerpt in sorted(shown, key=lambda each: each.source.kind == "query"):
        for before, text in pairwise(["", *sentences_of(excerpt)]):
            refers = points_back(text)
            referent = said[-1] if refers and before else None
            if excerpt.source.kind == "query":
                referent = _naming(text, said)
            is_adrift = refers and (referent is None or referent.is_adrift)
            said.append(_Said(excerpt, text, referent, is_adrift))
    return said


def _naming(total: str, said: list[_Said]) -> _Said | None:
    """A total means little without the sentence that speaks of what it adds up."""
    prose = [each for each in said if each.excerpt.source.kind != "query" and _can_be_copied(each)]
    uses = [
        [s for s in prose if word in vocabulary(s.text)]
        for word in stems(total.partition(" in ")[0])
    ]
    return min(filter(None, uses), key=len, default=[None])[0]


def _grounds(claim: str, said: list[_Said]) -> list[_Said]:
    """One sentence that says it all, or one for each of its clauses. Else nothing."""
    for clauses in ([claim], _CLAUSE_END.split(claim)):
        found = [next((each for each in said if _says(each, c)), None) for c in clauses]
        # An "It" or "This" of its own would point at whatever happens to be kept before it.
        if all(found) and found[0] and (found[0].before or not points_back(claim)):
            return [each for each in found if each]
    return []


def _says(said: _Said, clause: str) -> bool:
    wanted, particulars = vocabulary(clause) - _HARMLESS, Particulars.of(clause)
    new = wanted - said.words() - vocabulary(" ".join(each.text for each in particulars.figures))
    if trend(clause):  # It is compared below, in whichever words it is put.
        new -= _OF_A_TREND | vocabulary(" ".join(w for w in clause.split() if trend(w)))
    most_new = 0 if particulars else (1 - _SHARE_OF_WORDS) * len(wanted)
    return (
        len(wanted & vocabulary(said.text)) > 1
        and len(new) <= most_new
        and not new & names(clause)
        and not particulars.absent_from([said.text])
        and is_negated(said.text) == is_negated(clause)
        and trend(said.text) == trend(clause)
        and _keeps_the_order(clause, particulars, said.text)
    )


def _keeps_the_order(clause: str, particulars: Particulars, source: str) -> bool:
    """Of a sentence with several figures, only an unbroken stretch is sure to mean the same."""
    held = Particulars.of(source).figures
    if len(held) < 2 or not particulars.figures:
        return True
    shared = (word for word in stems(clause) if word in vocabulary(source) - _HARMLESS)
    whole = (word for word in stems(source) if word not in _HARMLESS)
    return f" {' '.join(shared)} " in f" {' '.join(whole)} "


def _standing_in(claim: str, said: list[_Said]) -> Iterator[_Said]:
    """The sentences that it was trying to tell: that of each figure, or else the closest."""
    copyable = list(filter(_can_be_copied, said))
    closest = _closest_first(vocabulary(claim), copyable)

    def source_of(figure: Figure) -> _Said | None:
        holding = (each for each in closest if not missing([figure], claim, [each.text]))
        # A figure of its own making, such as a wrong total, is known by the words around it.
        before, after = _PAUSE.split(claim[: figure.start]), _PAUSE.split(claim[figure.end :])
        return next(holding, None) or _alike(f"{before[-1]} {after[0]}", copyable)

    figures = (figure for figure in Particulars.of(claim).figures if not figure.is_small_count)
    meant = [source_of(figure) for figure in figures]
    for each in filter(None, meant if any(meant) else [_alike(claim, copyable)]):
        yield from each.with_its_referent()


def _closest_first(wanted: frozenset[str], said: list[_Said]) -> list[_Said]:
    return sorted(said, key=lambda each: -len(wanted & vocabulary(each.text)))


def _alike(text: str, said: list[_Said]) -> _Said | None:
    wanted = frozenset(word for word in vocabulary(text) if not word[0].isdigit())
    least = max(2, _SHARE_TO_STAND_IN * len(wanted))
    best = _closest_first(wanted, said)[:1]
    return next((each for each in best if len(wanted & each.words()) >= least), None)


def _skipped(said: list[_Said], told: Container[_Said]) -> Iterator[tuple[_Said, _Said]]:
    """Each amount that it passed over between two told sentences of a passage, and the later one.

    A saving reads as larger without the new cost that its source sets beside it.
    """
    for (start, first), (end, last) in pairwise(
        each for each in enumerate(said) if each[1] in told
    ):
        for each in said[start + 1 : end] if first.excerpt is last.excerpt else []:
            amounts = (a for figure in Particulars.of(each.text).figures for a in figure.amounts)
            if _can_be_copied(each) and not each.before and any(a.unit != BARE for a in amounts):
                yield each, last


def _can_be_copied(said: _Said) -> bool:
    is_whole = bool(_WHOLE_SENTENCE.fullmatch(said.text)) and count_words(said.text) > 4
    is_whole = is_whole and not _ITS_AUTHOR.search(said.text)
    return is_whole and not said.is_adrift and (not said.before or _can_be_copied(said.before))


def _cited(statement: Statement, grounds: list[_Said], draft: Draft) -> Statement:
    """A small Fact Checker has nothing to add. A strong one still reads it."""
    passages = tuple(dict.fromkeys(each.excerpt.passage.id for each in grounds))
    return statement.but(
        passages=passages, miscited=False, analysis=False, unplaced=(), fact_checked=draft.strict
    )


def _copied(said: _Said, number: int, block: int, draft: Draft) -> Statement:
    return _cited(Statement(id=number, kind="sentence", block=block, text=said.text), [said], draft)
