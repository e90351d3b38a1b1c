"""Takes what a user changed in one version into the latest, whatever others have done since."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from masthead.models import tree
from masthead.models.edits import Withdrawn
from masthead.models.report import Report
from masthead.models.shapes import FrontLine
from masthead.publishing.edits import placing
from masthead.publishing.edits.authorship import says_the_same, under_its_header, written
from masthead.publishing.edits.evidence import with_evidence
from masthead.publishing.edits.lines import TITLE, Line, by_section, lines_of, parts_of, with_lines
from masthead.publishing.elements import as_runs
from masthead.publishing.markdown.parsing import parse_line
from masthead.text import digest

NOTES: tuple[Literal["limits", "gaps"], ...] = ("limits", "gaps")


@dataclass(frozen=True)
class Merged:
    report: Report
    # The ids of lines that somebody else had changed first.
    rivals: tuple[str, ...] = ()  # This user's texts, which now stand behind the other's.
    spared: tuple[str, ...] = ()  # This user cut them, and they stay.


def merged(
    base: Report, mine: Report, latest: Report, ids: Iterator[str], *, as_it_was: bool = False
) -> Merged:
    """`mine` is `base` as the user left it. A line that it shares with `base` has the same id.

    `ids` are for new claims. With `as_it_was`, `mine` is an earlier version, whose lines come back
    with their authors and their verdicts.
    """
    merging = _Merging(lines_of(base), lines_of(mine), lines_of(latest), ids, as_it_was)
    report = with_lines(latest, merging.lines())
    withdrawn = [*latest.editing.withdrawn, *merging.withdrawn]
    for name in NOTES:
        were, are, own = getattr(base, name), getattr(mine, name), getattr(latest.editing, name)
        added, cut = [n for n in are if n not in were], [n for n in were if n not in are]
        withdrawn += [Withdrawn(text=note, kind=name) for note in cut if note not in own]
        users = [note for note in added if not as_it_was or note in getattr(mine.editing, name)]
        report = report.but(
            **{name: _without([*getattr(latest, name), *added], cut)},
            editing=report.editing.but(**{name: _without([*own, *users], cut)}),
        )
    if mine.front_matter != base.front_matter:
        front = _front_matter(base, mine, latest)
        report = report.but(front_matter=front, editing=report.editing.but(front_matter=front))
    if as_it_was:
        undone = set(base.editing.withdrawn) - set(mine.editing.withdrawn)
        withdrawn = [each for each in latest.editing.withdrawn if each not in undone]
    report = report.but(editing=report.editing.but(withdrawn=tuple(dict.fromkeys(withdrawn))))
    return Merged(with_evidence(report, mine, base), tuple(merging.rivals), tuple(merging.spared))


def _front_matter(base: Report, mine: Report, latest: Report) -> tuple[FrontLine, ...]:
    """The user's lines, but for those that they left alone and somebody else has changed."""
    since = {line.name: line for line in latest.front_matter if line not in base.front_matter}
    own = [since.pop(n.name, n) if n in base.front_matter else n for n in mine.front_matter]
    return (*own, *(line for line in since.values() if line not in own))


def _without(notes: Sequence[str], cut: Sequence[str]) -> tuple[str, ...]:
    return tuple(note for note in dict.fromkeys(notes) if note not in cut)


class _Merging:
    def __init__(
        self,
        old: list[Line],
        new: list[Line],
        now: list[Line],
        ids: Iterator[str],
        as_it_was: bool,
    ) -> None:
        self.withdrawn: list[Withdrawn] = []
        self.rivals: list[str] = []
        self.spared: list[str] = []
        self._ids, self._as_it_was = ids, as_it_was
        renamed = _ids_in(now, old)
        old, new = ([n.but(id=renamed.get(n.id, n.id)) for n in each] for each in (old, new))
        order = placing.section_ids(new)
        if [n.id for n in placing.in_order(old, order)] != [n.id for n in old]:
            old, now = placing.in_order(old, order), placing.in_order(now, order)
        self._old, self._new = {line.id: line for line in old}, new
        self._now = {line.id: line for line in now}
        self._moved = placing.moved(old, new)
        self._parts = dict(zip(self._old, parts_of(old), strict=True))
        self._parts |= zip(self._now, parts_of(now), strict=True)
        # The same file may be handed back twice, and must not add its sentences twice.
        self._added_since = {n.key: n for n in now if n.id not in self._old and n.is_users}
        self._wanted: set[str] = set()
        self._behind: dict[str, Line] = {}

    def lines(self) -> list[Line]:
        self._cut()
        source = [self._taken(line) for line in self._new]
        lines = placing.transplanted(source, list(self._now.values()), self._wanted)
        lines = [each for line in lines for each in self._with_its_rival(line)]
        if TITLE in self._behind:  # Only a section can hold it.
            lines[1:3] = reversed(lines[1:3])
        for line in source:
            was = self._old.get(line.id)
            if line.kind == "header" and was and was.key != line.key and not self._as_it_was:
                lines = under_its_header(lines, next(n for n in lines if n.id == line.id))
        return lines

    def _cut(self) -> None:
        kept = {line.id for line in self._new}
        for group in by_section(self._old.values()):
            for line in (each for each in group if each.id not in kept):
                current = self._now.get(line.id, line)
                if current.is_users and not current.reads_as(line):
                    self.spared.append(line.id)
                    continue
                self._now.pop(line.id, None)
                is_whole = line.kind == "section" and not any(n.id in kept for n in group)
                self._withdraw(current, with_its_text=is_whole)

    def _withdraw(self, line: Line, replaced_by: str = "", *, with_its_text: bool = False) -> None:
        is_cut_part = isinstance(line.node, tree.Section) and line.node.part and not replaced_by
        if is_cut_part or not (line.is_users or line.kind == "section"):
            self.withdrawn.append(
                Withdrawn(
                    text=line.text,
                    kind=line.kind,
                    part=self._parts[line.id],
                    was_moved=line.edit.is_placed,
                    replaced_by=replaced_by,
                    with_its_text=with_its_text,
                )
            )

    def _taken(self, typed: Line) -> Line:
        """The line as it is to be stored, in the boxes that the user gave it."""
        was, current = self._old.get(typed.id), self._now.get(typed.id)
        if was is None:
            line = self._added(typed)
        elif self._is_changed(was, typed):
            line = self._changed(typed, was, current)
        else:
            line = current or typed
        if typed.id in self._moved and (current or typed.id in self._wanted):
            line = (
                line.but(edit=typed.node.edit) if self._as_it_was else line.noting(is_placed=True)
            )
            self._wanted.add(line.id)
        return replace(line, boxes=typed.boxes)

    def _is_changed(self, was: Line, typed: Line) -> bool:
        return not (says_the_same(was, typed) if self._as_it_was else was.reads_as(typed))

    def _added(self, typed: Line) -> Line:
        if self._as_it_was:
            line = typed
        elif typed.edit.is_inserted:
            line = self._named(typed)
        elif (line := self._named(written(typed, None))).key in self._added_since:
            return self._added_since.pop(line.key)
        else:
            line = line.noting(is_placed=True)
        self._wanted.add(line.id)
        return line

    def _changed(self, typed: Line, was: Line, current: Line | None) -> Line:
        line = typed if self._as_it_was else written(typed, current or was)
        if current is None:  # Somebody has cut it since, or a rewrite has.
            self._wanted.add(line.id)
            self._withdraw(was, line.id)
            return line
        if says_the_same(line, current):
            return current
        if current.is_users and not says_the_same(current, was):
            rival = self._named(_as_rival(written(typed, was), current))
            self._behind |= {} if rival.key in self._added_since else {current.id: rival}
            return current
        self._withdraw(current, line.id)
        self._now[line.id] = replace(line, boxes=current.boxes)
        return line

    def _with_its_rival(self, line: Line) -> list[Line]:
        if rival := self._behind.get(line.id):
            self.rivals.append(rival.id)
            return [line, replace(rival, boxes=line.boxes)]
        return [line]

    def _named(self, line: Line) -> Line:
        """With ids that no version has used. Only those of claims are numbered."""
        name = next(self._ids)
        name = name if line.node.grounds else f"h{digest(name, *line.key, *self._now, length=8)}"
        if isinstance(line.node, tree.Row):
            cells = (c.but(id=next(self._ids)) if c.grounds else c for c in line.node.cells)
            line = line.but(cells=tuple(cells))
        return line.but(id=name)


def _as_rival(line: Line, first: Line) -> Line:
    """A second title or heading stands below the first as a subheading, and a header as a row."""
    if line.kind in ("title", "section"):
        runs = as_runs(parse_line(line.markdown))
        line = Line("heading", tree.Heading(level=3, runs=runs, author="user"))
    elif line.kind == "header":
        line = replace(line, kind="row")
    return line.noting(rival_of=first.id, is_placed=True)


def _ids_in(now: Sequence[Line], old: Sequence[Line]) -> dict[str, str]:
    """Earlier releases numbered each version from c1, so there an id may name other words now."""
    current = {line.id: line for line in now}
    by_words = {line.key: line.id for line in now}
    stale = [
        line
        for line in old
        if line.node.grounds and not line.is_users and (other := current.get(line.id))
        if other.key != line.key and not other.is_users
    ]
    if stale:
        stale = [line for line in old if line.node.grounds and not line.is_users]
    return {line.id: by_words.pop(line.key, f"{line.id}x") for line in stale}
