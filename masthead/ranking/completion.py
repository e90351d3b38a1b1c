"""A passage goes to the writer with what completes it: the rest of its table, or a footnote."""

import re
from collections.abc import Iterable, Iterator, Sequence

from masthead.drafts.mending import points_back
from masthead.models.evidence import Excerpt
from masthead.reading.chaff import is_bibliography
from masthead.text import estimate_tokens

_LONGEST_TABLE = 3000  # Tokens. Of a longer one, only the passages that were chosen are shown.
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# A line that may be a footnote. Postgres reads this pattern too.
FOOTNOTE_LINE = rf"(^|\n) *(\[\^?\w+\]|[{_RAISED}*†‡]|\(\w\w?\)|(Note|Footnote|注) ?\d)"
_MARK = re.compile(
    rf"\[\^(\w+)\]|(?<=\S)([{_RAISED}]+|[†‡])|(?<=[\w%.])(?<!\*)(\*)(?![\w*])"
    r"|(?<=[\w%]) ?\(([1-9a-e])\)|(?:\b[Nn]ote |注)(\d\d?)\b"
)
_DIGITS = str.maketrans(_RAISED, "0123456789")
_QUALIFIES = re.compile(
    r"\W*(?:(?:however|except|exceptions?|unless|provided|notwithstanding|nevertheless|notes?"
    r"|only|excluding)\b|但|然而|不[过過]|除|例外|[注註][:：])",
    re.IGNORECASE,
)


def may_have_footnotes(excerpt: Excerpt) -> bool:
    return bool(_MARK.search(excerpt.passage.text))


def completed(
    chosen: Sequence[Excerpt], nearby: Iterable[Excerpt], *, token_budget: int, best: int = 0
) -> list[Excerpt]:
    """As many of `chosen` as fit, each followed by the `nearby` passages that complete it.

    If `best` is above zero, the first `best` passages, and all those from documents, also bring the
    passage that follows them.
    """
    places: dict[str, dict[int, Excerpt]] = {}
    for excerpt in sorted(nearby, key=lambda each: each.position):
        places.setdefault(excerpt.source.id, {})[excerpt.position] = excerpt
    kept: dict[str, Excerpt] = {}
    for rank, excerpt in enumerate(chosen):
        reads_on = rank < best or (best > 0 and excerpt.source.kind == "document")
        group = [excerpt, *_companions(excerpt, places.get(excerpt.source.id, {}), reads_on)]
        new = {e.passage.id: e for e in group if e.passage.id not in kept}
        cost = sum(estimate_tokens(each.passage.text) for each in new.values())
        if cost > token_budget and kept:  # It is still worth showing alone.
            new = {} if excerpt.passage.id in kept else {excerpt.passage.id: excerpt}
            cost = sum(estimate_tokens(each.passage.text) for each in new.values())
        if cost <= token_budget or not kept:
            kept |= new
            token_budget -= cost
    return list(kept.values())


def _companions(excerpt: Excerpt, places: dict[int, Excerpt], reads_on: bool) -> Iterator[Excerpt]:
    text, table = excerpt.passage.text, excerpt.passage.table
    rows = [each for each in places.values() if table is not None and each.passage.table == table]
    if sum(estimate_tokens(each.passage.text) for each in rows) <= _LONGEST_TABLE:
        yield from rows
    before, after = places.get(excerpt.position - 1), places.get(excerpt.position + 1)
    if after and not is_bibliography(after.passage):
        following = after.passage.text
        if reads_on or text.endswith((":", "：")) or _QUALIFIES.match(following):
            yield after
    if before and reads_on and (points_back(text[:80]) or _QUALIFIES.match(text)):
        yield before
    later = [each for position, each in places.items() if position > excerpt.position]
    for mark in dict.fromkeys("".join(found) for found in _MARK.findall(text)):
        opening = _opening_of(mark)
        if note := next((each for each in later if opening.search(each.passage.text)), None):
            yield note


def _opening_of(mark: str) -> re.Pattern[str]:
    """How the footnote with this mark begins."""
    name = re.escape(mark.translate(_DIGITS))
    forms = [rf"\[\^?{name}\]", rf"\({name}\)", rf"(?:Note|Footnote|注) ?{name}(?!\d)"]
    if not mark.isascii() or mark == "*":
        forms.append(rf"{re.escape(mark)}(?![{_RAISED}*])")
    return re.compile(rf"^ *(?:{'|'.join(forms)})", re.MULTILINE)
