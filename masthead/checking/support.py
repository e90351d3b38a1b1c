"""How many of a claim's words some text has.

Runs use this only to find passages worth showing to a model. `masthead check --no-model` judges by
it, with weights and thresholds that were chosen on half of the rows of `benchmarks.support`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from masthead.checking.figures.matching import missing
from masthead.checking.figures.mismatches import is_worked_out
from masthead.checking.grounding import Particulars
from masthead.phrases import Phrase
from masthead.sentences import sentence_spans
from masthead.text import CJK, is_mostly_cjk, terms
from masthead.wording import FALL, RISE, fold, is_negated, names, stems

# The score that a claim needs, and the share of its terms that a sentence needs to contradict it.
_ENGLISH, _CHINESE = (0.555, 0.3), (0.56, 0.8)
_LONGEST_ROW = 600
_SENTENCES_JOINED = 3
_LETTERS_OF_A_NAME = 6  # So that "Brazil" vouches for "Brazilian".
_PER_MISSING_NAME = 0.15
_MOST_MISSING_NAMES = 2
_NEARLY_VERBATIM = 0.8
_FILLER_WEIGHT = 0.3
_FILLER = frozenset(
    stems(
        """however additionally furthermore moreover including various several many some other more
        most well used might often typically generally important overall therefore thus based
        provide help lead example like due known one two not all both each within through during
        over between after before under since later"""
    )
)
_OPPOSITES = [
    (re.compile(one, re.IGNORECASE), re.compile(other, re.IGNORECASE))
    for one, other in (
        (
            rf"{RISE}|\b(?:higher|greater|larger|more|elevat\w+|enhanc\w+|improv\w+|promot\w+"
            r"|boost\w*|up-?regulat\w+|activat\w+|stimulat\w+|accelerat\w+|faster|induc\w+)\b|高于",
            rf"{FALL}|\b(?:lower\w*|less|fewer|smaller|inhibit\w*|impair\w*|suppress\w*|prevent\w*"
            r"|diminish\w*|down-?regulat\w+|wors\w+|attenuat\w+|slow\w*)\b|低于",
        ),
        (r"\bpositiv", r"\b(?:negativ|invers)"),
        (r"\b(?:high|highest|most|majority)\b|最高", r"\b(?:low|lowest|least|minority)\b|最低"),
    )
]
_EXPLAINED = re.compile(r"\(\w*[A-Z]\w*\)")
_ACRONYM = re.compile(r"\b[A-Z]{3,6}(?=s?\b)")
_RUN = re.compile(rf"[^\W_{CJK}]+|[{CJK}]+")
_DENIAL = re.compile(
    r"(?:\b(?:not(?! only)|no|never|cannot|without|neither|nor|unable to|fail\w* to)|n't)\b"
    r"([^,.;]{0,30})",
    re.IGNORECASE,
)
# A row or heading ends with its line, but a line of prose may be wrapped in mid-sentence.
# Groups here and elsewhere are atomic, not possessive, which Python before 3.11.5 gets wrong.
_ROW = r"[^\n]*?(?:[|\t]|; [^\n;]{1,80}: )"  # "Acme | 12", or "Firm: Acme; Staff: 12".
_ROW_OR_PROSE = re.compile(rf"(?>(?:(?!{_ROW})[^\n]++\n(?=[^\nA-Z#-])(?!{_ROW}))*)[^\n]+")


class Overlap(NamedTuple):
    share: float  # Of the claim's terms, those that stand in the quote.
    quote: str  # A sentence of the text, with the neighbours that add to it.


class Verdict(NamedTuple):
    supported: bool
    reason: str = ""
    final: bool = False  # The texts lack one of its figures, so no model may pass it.


class _Sentence(NamedTuple):
    start: int
    end: int
    terms: frozenset[str]


def overlap(claim: str, text: str) -> Overlap:
    wanted = vocabulary(claim)
    sentences = _sentences(text)
    hits = [wanted & sentence.terms for sentence in sentences]
    if not any(hits):
        return Overlap(0.0, "")
    first = last = max(range(len(hits)), key=lambda place: len(hits[place]))
    found = hits[first]
    enough = max(1, len(wanted) / 10)
    for _ in range(2):
        around = [place for place in (first - 1, last + 1) if 0 <= place < len(hits)]
        gain, place = max(((len(hits[place] - found), place) for place in around), default=(0, 0))
        if gain >= enough:
            first, last, found = min(first, place), max(last, place), found | hits[place]
    return Overlap(len(found) / len(wanted), text[sentences[first].start : sentences[last].end])


def line_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence or table row of a text starts and ends."""
    spans = []
    for piece in _ROW_OR_PROSE.finditer(text):
        is_row = re.match(_ROW, piece[0]) and len(piece[0]) <= _LONGEST_ROW
        inside = [(0, len(piece[0]))] if is_row else sentence_spans(piece[0])
        spans += [(piece.start() + start, piece.start() + end) for start, end in inside]
    return spans


def assess(claim: str, texts: Sequence[str]) -> Verdict:
    """Whether the texts, taken together, support the claim."""
    # The closest sentences usually have all its figures, which spares reading a whole page's.
    closest = (overlap(claim, text).quote for text in texts)
    if absent := missing(Particulars.of(claim).figures, claim, chain(closest, texts)):
        final = not all(map(is_worked_out, absent))
        reason = f"The source does not have the figure {absent[0].text}."
        return Verdict(False, Phrase("lacks_figure", reason, figure=absent[0].text), final)
    objection = _objection(claim, texts)
    return Verdict(not objection, objection)


def _objection(claim: str, texts: Sequence[str]) -> str:
    wanted = vocabulary(claim)
    sentences = [(text, sentence) for text in texts for sentence in _sentences(text)]
    hits = [wanted & sentence.terms for _, sentence in sentences]
    if not any(hits):
        return Phrase("lacks_words", "The source has none of its words.")
    covered: frozenset[str] = frozenset()
    for _ in range(_SENTENCES_JOINED):
        covered |= max((hit - covered for hit in hits if hit), key=_weight)
    enough, to_contradict = _CHINESE if is_mostly_cjk(claim) else _ENGLISH
    score = (_weight(covered) / _weight(wanted) + _spelled_alike(claim, texts)) / 2
    score -= _PER_MISSING_NAME * min(len(unknown_names(claim, texts)), _MOST_MISSING_NAMES)
    if score < enough:
        return Phrase("too_few_words", "The source has too few of its words and names.")
    place = max(range(len(hits)), key=lambda place: len(hits[place]))
    text, closest = sentences[place]
    share = len(hits[place]) / len(wanted)
    sentence = text[closest.start : closest.end]
    if share >= to_contradict and _reverses(claim, sentence, share):
        return Phrase("says_opposite", "The source seems to say the opposite.")
    return ""


def unknown_names(claim: str, texts: Sequence[str]) -> list[str]:
    """The claim's names that no text has. An acronym that either spells out counts as known."""
    held = "".join(map(_spaced, texts))
    unknown = names(_EXPLAINED.sub("", claim)).difference(*map(vocabulary, texts))
    unknown = {name for name in unknown if f" {name[:_LETTERS_OF_A_NAME]}" not in held}
    acronyms = set(stems(" ".join(_ACRONYM.findall(claim)))) if unknown else set()
    initials = "".join(word[0] for word in held.split()) if acronyms else ""
    return [name for name in sorted(unknown) if name not in acronyms or name not in initials]


def _spelled_alike(claim: str, texts: Sequence[str]) -> float:
    """The share of the claim's four-letter runs that the texts have. It finds related words."""
    runs = {
        f" {term} "[i : i + 4] for term in terms(fold(claim)) for i in range(max(1, len(term) - 1))
    }
    held = "".join(map(_spaced, texts))
    return sum((run if run.isascii() else run.strip()) in held for run in runs) / len(runs)


@lru_cache(maxsize=512)
def _spaced(text: str) -> str:
    return f" {' '.join(_RUN.findall(fold(text).lower()))} "


@lru_cache(maxsize=2048)
def vocabulary(text: str) -> frozenset[str]:
    return frozenset(stems(text))


@lru_cache(maxsize=512)
def _sentences(text: str) -> list[_Sentence]:
    return [_Sentence(a, b, frozenset(stems(text[a:b]))) for a, b in line_spans(text)]


def _weight(words: frozenset[str]) -> float:
    return len(words) - (1 - _FILLER_WEIGHT) * len(words & _FILLER)


def _reverses(claim: str, closest: str, share: float) -> bool:
    """Whether the closest sentence points the other way, or one denies what the other says."""
    claimed, held = fold(claim), fold(closest)
    for pair in _OPPOSITES:
        for one, other in (pair, pair[::-1]):
            is_one_sided = one.search(claimed) and not other.search(claimed)
            if is_one_sided and other.search(held) and not one.search(held):
                return True
    if is_negated(claim):
        return not is_negated(held)
    return share >= _NEARLY_VERBATIM and bool(_denied(held) & vocabulary(claim))


def _denied(text: str) -> set[str]:
    return {term for denied in _DENIAL.findall(text) for term in stems(denied)[:1]}
