"""What differs between two versions of a report: every sentence, row and heading.

Only the very same words are unchanged. Shared words serve just to show a new sentence beside the
old one that it most resembles.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from masthead.models import tree
from masthead.models.report import Change, Report
from masthead.publishing.elements import Span
from masthead.publishing.labels import label
from masthead.text import CJK

_LEAST_LIKENESS = 0.4  # Below this share of words, two sentences are shown as dropped and added.
_COMMON = 200  # A word that more sentences than this have says nothing of which are alike.
_WORD = re.compile(rf"[{CJK}]|\d+(?:[.,]\d+)*|[^\W\d{CJK}]+|\S")


class Difference(NamedTuple):
    change: Change
    before_claim: str | None  # The claim's id in each version, if it is a claim.
    after_claim: str | None


class _Line(NamedTuple):
    text: str
    id: str = ""
    status: str = ""
    name: str = ""  # What stays the same when the user edits it.


def changes(before: Report, after: Report) -> tuple[Change, ...]:
    return tuple(difference.change for difference in differences(before, after))


def differences(before: Report, after: Report) -> list[Difference]:
    """In the order of the later version. A sentence that has moved is a change too."""
    old, new = list(_lines(before)), list(_lines(after))
    matcher = SequenceMatcher(None, [x.text for x in old], [x.text for x in new], autojunk=False)
    in_place: dict[int, int] = {}
    left_at: dict[int, int] = {}  # For each old line that is not in place, where it would stand.
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            in_place |= zip(range(new_start, new_end), range(old_start, old_end), strict=True)
        else:
            left_at |= dict.fromkeys(range(old_start, old_end), new_start)
    arrivals = {place: line.text for place, line in enumerate(new) if place not in in_place}
    # An edit keeps its sentence's id. Earlier releases gave one id to different sentences.
    is_edited = before.is_edited or after.is_edited
    named = {old[place].name: place for place in left_at if old[place].name and is_edited}
    alike = {place: named[new[place].name] for place in arrivals if new[place].name in named}
    alike |= twins(
        {place: old[place].text for place in left_at if place not in alike.values()},
        {place: text for place, text in arrivals.items() if place not in alike},
    )

    paired = set(alike.values())
    found = [
        ((at, 0), Difference(Change(kind="dropped", before=old[p].text), old[p].id or None, None))
        for p, at in left_at.items()
        if p not in paired
    ]
    for place, line in enumerate(new):
        twin = in_place.get(place, alike.get(place))
        was = None if twin is None else old[twin]
        if change := _change(was, line, after.language, has_moved=place in alike):
            found.append(
                ((place, 1), Difference(change, (was and was.id) or None, line.id or None))
            )
    return [difference for _, difference in sorted(found, key=lambda each: each[0])]


def changed_words(change: Change) -> tuple[list[Span], list[Span]]:
    """Where the words that differ stand in `before` and in `after`. Chinese goes by character."""
    if change.kind != "changed":
        return [], []
    old, new = (list(_WORD.finditer(text)) for text in (change.before, change.after))
    matcher = SequenceMatcher(None, [w[0] for w in old], [w[0] for w in new], autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    return (
        [(old[start].start(), old[end - 1].end()) for _, start, end, _, _ in edits if start < end],
        [(new[start].start(), new[end - 1].end()) for _, _, _, start, end in edits if start < end],
    )


def pieces(text: str, spans: Sequence[Span]) -> list[tuple[str, bool]]:
    """The text cut at the spans. Each piece says whether it is one of them."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    cut = ((text[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1))
    return [piece for piece in cut if piece[0]]


def _change(was: _Line | None, now: _Line, language: str, *, has_moved: bool) -> Change | None:
    def noted(text: str, name: str) -> str:
        return text + label("brackets", language).format(label(name, language))

    if was is None:
        return Change(kind="added", after=now.text)
    before, after = was.text, now.text
    if before == after and was.status != now.status and was.status and now.status:
        before, after = noted(before, was.status), noted(after, now.status)
    elif before == after and has_moved:
        after = noted(after, "moved")
    return Change(kind="changed", before=before, after=after) if before != after else None


def twins(old: dict[int, str], new: dict[int, str]) -> dict[int, int]:
    """For a new line, the old one that is most like it. Each is paired once at most."""
    words = {place: set(_WORD.findall(text.casefold())) for place, text in old.items()}
    holders, same = defaultdict(list), defaultdict(list)
    for place, held in words.items():
        same[old[place]].append(place)
        for word in held:
            holders[word].append(place)
    pairs: list[tuple[float, int, int]] = []
    for place, text in new.items():
        own = set(_WORD.findall(text.casefold()))
        telling = (holders[word] for word in own if len(holders[word]) <= _COMMON)
        shared = Counter(other for others in telling for other in others)
        likeness = {o: 2 * len(own & words[o]) / (len(own) + len(words[o])) for o in shared}
        likeness |= dict.fromkeys(same[text], 2)  # The very same words come before all others.
        pairs += [(-share, place, o) for o, share in likeness.items() if share >= _LEAST_LIKENESS]
    found: dict[int, int] = {}
    taken: set[int] = set()
    for _, place, other in sorted(pairs):
        if place not in found and other not in taken:
            found[place] = other
            taken.add(other)
    return found


def _lines(report: Report) -> Iterator[_Line]:
    language = report.language
    lines = [_Line(report.title, name="title"), _Line(report.reading)]
    for section in report.sections:
        lines.append(_Line(section.heading, name=section.part or section.id))
        lines += [line for block in tree.walk(section.blocks) for line in _lines_of(block)]
    lead = label("limit", language) + label("colon", language)
    lines += [_Line(lead + limit) for limit in report.limits] + list(map(_Line, report.gaps))
    return (line for line in lines if line.text)


def _lines_of(block: tree.Block) -> Iterator[_Line]:
    def line(text: str, authored: tree.Authored) -> _Line:
        grounds = authored.grounds
        claim = _Line(text, authored.id, grounds.status) if grounds else _Line(text)
        return claim._replace(name=authored.id)

    match block:
        case tree.Paragraph():
            yield from (line(tree.words_of(each.runs), each) for each in block.statements)
        case tree.Table():
            # Empty cells are kept, since a figure that moves to another column has changed.
            for row in (block.header, *block.rows):
                yield line(" | ".join(tree.words_of(cell.runs) for cell in row.cells).strip(), row)
            yield _Line(block.chart.title if block.chart else "")
        case tree.Heading():
            yield line(tree.words_of(block.runs), block)
        case tree.Formula():
            yield _Line(block.tex)
        case tree.Code():
            yield _Line(block.text)
