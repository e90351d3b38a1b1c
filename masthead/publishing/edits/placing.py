"""Finds a line the place in one text that it has in another."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile

from masthead.models import tree
from masthead.publishing.edits.lines import Box, Line, by_section


def section_ids(lines: Sequence[Line]) -> list[str]:
    return [line.id for line in lines if line.kind == "section"]


def in_order(lines: Sequence[Line], order: Sequence[str]) -> list[Line]:
    """With its sections in this order. Any other stays behind the section that it followed."""
    ranks, rank, ranked = {name: place for place, name in enumerate(order)}, -1, []
    for group in by_section(lines):
        rank = ranks.get(group[0].id, rank)
        ranked.append((rank, group))
    return [line for _, group in sorted(ranked, key=lambda each: each[0]) for line in group]


def moved(old: Sequence[Line], new: Sequence[Line]) -> set[str]:
    """The lines that stand elsewhere in `new`, or in another paragraph, list or table."""
    before = {line.id: line for line in old}
    common = before.keys() & {line.id for line in new}
    were, are = (
        {
            group[0].id: group[1:]
            for group in by_section(line for line in lines if line.id in common)
        }
        for lines in (old, new)
    )
    found: set[str] = set()
    former: dict[Box, Box] = {}
    for section, lines in are.items():
        old_ids, new_ids = ([line.id for line in each] for each in (were[section], lines))
        blocks = SequenceMatcher(None, old_ids, new_ids, autojunk=False).get_matching_blocks()
        in_place = {place for _, start, size in blocks for place in range(start, start + size)}
        for place, line in enumerate(lines):
            if place not in in_place or not _is_boxed_alike(before[line.id], line, former):
                found.add(line.id)
    return found


def _is_boxed_alike(old: Line, new: Line, former: dict[Box, Box]) -> bool:
    """`former` gathers which box each new one was. A split or a join leaves one without."""
    if [box.form for box in old.boxes] != [box.form for box in new.boxes]:
        return False
    pairs = list(zip(old.boxes, new.boxes, strict=True))
    if any(
        former.get(now, was) is not was or former.get(was, now) is not now for was, now in pairs
    ):
        return False
    for was, now in pairs:
        former[now], former[was] = was, now
    return True


def transplanted(
    source: Sequence[Line], target: Sequence[Line], ids: Collection[str]
) -> list[Line]:
    """`target` with these lines of `source`, each as near to its neighbours there as can be."""
    wanted = _with_their_frames(source, {line.id for line in target}, set(ids))
    placed = [line for line in target if line.id not in wanted]
    present = {line.id: line for line in placed}
    twins: dict[Box, Box] = {}
    for line in (each for each in source if each.id in present):
        pairs = zip(line.boxes, present[line.id].boxes, strict=False)
        for own, theirs in takewhile(lambda pair: pair[0].form == pair[1].form, pairs):
            twins.setdefault(own, theirs)
    for index, line in enumerate(source):
        if line.id in wanted:
            line = replace(line, boxes=tuple(twins.get(box, box) for box in line.boxes))
            placed.insert(_place(line, source[:index], source[index + 1 :], placed), line)
    return placed


def _with_their_frames(source: Sequence[Line], present: set[str], wanted: set[str]) -> set[str]:
    """A line brings its section's heading, and a row its header, if the other text lacks them."""
    frames: dict[str, str] = {}
    for line in source:
        if line.kind in ("section", "header"):
            frames[line.kind] = line.id
        elif line.id in wanted:
            kinds = ("section", "header") if line.kind == "row" else ("section",)
            wanted |= {frames[kind] for kind in kinds if kind in frames} - present
    return wanted


def _place(line: Line, above: Sequence[Line], below: Sequence[Line], placed: list[Line]) -> int:
    places = {each.id: place for place, each in enumerate(placed)}
    anchor = next(each for each in reversed(above) if each.id in places)
    at = places[anchor.id]
    own_section = takewhile(lambda each: each.kind != "section", below)
    following = next((places[each.id] for each in own_section if each.id in places), None)

    for box in reversed(line.boxes):
        members = [place for place, each in enumerate(placed) if box in each.boxes]
        if members and at not in members:
            if line.kind == "row" or (at > members[-1] and following not in members):
                return members[-1] + 1
            return members[0]
        if members:
            break

    # With no neighbour left, it goes to the end of its section, and not in front of the new text.
    is_adrift = anchor is not above[-1] and anchor.kind == "section"
    if is_adrift and following is not None and following > at and line.kind != "section":
        return _start_of_block(placed, following)
    if is_adrift or (line.kind == "section" and following is None):
        ends = (place for place in range(at + 1, len(placed)) if placed[place].kind == "section")
        return next(ends, len(placed))

    # It goes after the whole paragraph, item or table of its neighbour, unless it is in there too.
    foreign = next((box for box in placed[at].boxes if box not in line.boxes), None)
    while foreign and at + 1 < len(placed) and foreign in placed[at + 1].boxes:
        at += 1
    return at + 1


def _start_of_block(lines: Sequence[Line], at: int) -> int:
    outermost = lines[at].boxes[:1]
    while outermost and lines[at - 1].boxes[:1] == outermost:
        at -= 1
    return at


def table_of(line: Line) -> tree.Table | None:
    shell = line.boxes[-1].shell if line.boxes else None
    return shell if isinstance(shell, tree.Table) else None
