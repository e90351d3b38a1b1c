"""Puts the user's edits into a new edition, which the agents wrote without knowing of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from masthead.models import tree
from masthead.models.edits import Edit, Withdrawn
from masthead.models.report import Report
from masthead.publishing.edits import placing
from masthead.publishing.edits.authorship import awaiting_check, under_its_header
from masthead.publishing.edits.deciding import amending
from masthead.publishing.edits.evidence import with_evidence
from masthead.publishing.edits.lines import (
    Line,
    by_section,
    lines_of,
    parts_of,
    with_lines,
    wording,
)
from masthead.publishing.edits.merging import NOTES


def carried(
    edited: Report,
    fresh: Report,
    ids: Iterator[str],
    current: Collection[str],
    restated: Sequence[Withdrawn] = (),
    *,
    has_new_sources: bool = False,
) -> Report:
    """`current` are the ids of the sources that the run still has. `ids` are for new claims.

    `restated` are the sentences of `fresh` that say again what the user has cut or replaced.
    """
    if not edited.is_edited:
        return fresh
    withdrawn = tuple(dict.fromkeys([*edited.editing.withdrawn, *restated]))
    old = lines_of(edited)
    new = placing.in_order(lines_of(fresh), placing.section_ids(old))
    lines = _without_cut_sections(new, withdrawn)
    lines, seated = _seated(old, lines, _rehoused(withdrawn, new, lines), ids)

    present = {line.id: line for line in lines}
    source = [
        line if _is_own(line) or line.id not in present else _as_moved(present[line.id], line)
        for line in old
    ]
    wanted = {n.id for n in old if (n.id not in seated if _is_own(n) else _has_moved(n, present))}
    lines = placing.transplanted(source, lines, wanted)
    for header in [n for n in lines if n.kind == "header" and n.is_users and n.id in seated]:
        lines = under_its_header(lines, header)

    editing = edited.editing.but(withdrawn=withdrawn, undoable=())
    front = fresh.front_matter if editing.front_matter is None else editing.front_matter
    report = with_lines(fresh.but(editing=editing, front_matter=front), lines)
    for name in NOTES:
        cut = {each.text for each in withdrawn if each.kind == name}
        kept = (note for note in getattr(fresh, name) if note not in cut)
        report = report.but(**{name: tuple(dict.fromkeys([*kept, *getattr(editing, name)]))})
    still_cited = {passage.id for passage in fresh.passages}
    lost = {p.id for p in edited.passages if p.source not in current and p.id not in still_cited}
    return with_evidence(_doubted(report, edited, lost, has_new_sources), edited)


def _is_own(line: Line) -> bool:
    return line.is_users or line.edit.is_inserted


def _has_moved(line: Line, present: Collection[str]) -> bool:
    """An agent's sentence that the user only moved lasts for as long as the agents keep it."""
    return line.edit.is_placed and line.id in present


def _as_moved(fresh: Line, old: Line) -> Line:
    return replace(fresh.noting(is_placed=True), boxes=old.boxes) if old.edit.is_placed else old


def _without_cut_sections(lines: Sequence[Line], withdrawn: Sequence[Withdrawn]) -> list[Line]:
    cut = {each.part: each for each in withdrawn if each.kind == "section"}
    kept = []
    for group in by_section(lines):
        gone = cut.get(getattr(group[0].node, "part", None) or "-")
        kept += group if gone is None else [] if gone.with_its_text else group[1:]
    return kept


def _rehoused(
    withdrawn: Sequence[Withdrawn], before: Sequence[Line], after: Sequence[Line]
) -> list[Withdrawn]:
    """A section whose heading was cut has become part of the one above it."""
    was = {line.id: part for line, part in zip(before, parts_of(before), strict=True)}
    now = {was[line.id]: part for line, part in zip(after, parts_of(after), strict=True)}
    return [each.but(part=now.get(each.part, each.part)) for each in withdrawn]


def _seated(
    old: Sequence[Line], new: Sequence[Line], withdrawn: Sequence[Withdrawn], ids: Iterator[str]
) -> tuple[list[Line], set[str]]:
    """The new lines without those that were withdrawn, and the ids of the user's among them.

    A line of the user's takes the seat of the one that it replaced, unless it has been moved.
    """
    own = {line.id: line for line in old if _is_own(line)}
    placed = list(zip(old, parts_of(old), strict=True))
    left_standing = Counter((part, line.key) for line, part in placed if line.id not in own)
    moved = {line.id for line in old if line.edit.is_placed and line.id not in own}
    heirs = {(w.part, _key(w)): w.replaced_by for w in withdrawn}
    heirs |= {(part, line.key): line.id for line, part in placed if line.id in own}
    said_no_more = {_key(w) for w in withdrawn if w.kind == "sentence"}
    gone_from_elsewhere = {_key(w) for w in withdrawn if w.was_moved and w.kind != "header"}

    lines: list[Line] = []
    seated: set[str] = set()
    for line, part in zip(new, parts_of(new), strict=True):
        if line.kind in ("title", "section"):
            heir = own.get(line.id)
        elif line.id in moved or left_standing[part, line.key] > 0:
            left_standing[part, line.key] -= 1
            heir = None
        elif (part, line.key) in heirs:
            heir = own.get(heirs[part, line.key])
            if not (heir and heir.id not in seated and _fits(heir, line)):
                heir = None
                if line.kind != "header":  # It goes by itself, if none of its rows is left.
                    continue
        elif line.key in gone_from_elsewhere or (line.key in said_no_more and line.node.grounds):
            continue
        else:
            heir = None
        if heir:
            seated.add(heir.id)
            line = replace(heir, boxes=line.boxes)
        elif line.id in own:  # An agent has used the user's words elsewhere.
            line = line.but(id=next(ids) if line.node.grounds else f"{line.id}x")
        lines.append(line)
    return lines, seated


def _key(withdrawn: Withdrawn) -> tuple[str, str]:
    return withdrawn.kind, wording(withdrawn.text)


def _fits(heir: Line, seat: Line) -> bool:
    widths = {len(each.node.cells) for each in (heir, seat) if isinstance(each.node, tree.Row)}
    return heir.kind == seat.kind and len(widths) < 2 and not heir.edit.is_placed


def _doubted(report: Report, edited: Report, lost: set[str], has_new_sources: bool) -> Report:
    """An edit is checked again if it has lost a passage, or if the run has gained a source."""
    cited = {source.id for source in with_evidence(report).sources}
    has_grown = has_new_sources or not cited <= {source.id for source in edited.sources}
    changes: dict[str, dict[str, object]] = {}
    for line in filter(_is_own, lines_of(report)):
        for piece in line.pieces:
            grounds, edit = piece.grounds, piece.edit or Edit()
            if not grounds or not (has_grown or lost & set(grounds.passages)):
                continue
            again = awaiting_check(piece, (p for p in grounds.passages if p not in lost))
            has_lost = grounds.evidence_changed or bool(lost & set(grounds.passages))
            earlier = edit.earlier if edit.awaits_check else grounds
            changes[piece.id] = {
                "grounds": again.grounds and again.grounds.but(evidence_changed=has_lost),
                "edit": (again.edit or edit).but(earlier=earlier),
            }
    return amending(report, changes)
