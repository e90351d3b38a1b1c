"""Makes a line the user's. Whatever it claims is unchecked until it has been checked again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from masthead.drafts.mending import is_lead_in
from masthead.models import tree
from masthead.models.claims import Grounds
from masthead.models.draft import Statement
from masthead.models.edits import Edit, Standing
from masthead.publishing.edits.lines import Line, wording

A = TypeVar("A", bound=tree.Authored)

_STANDINGS: dict[str, Standing] = {
    **dict.fromkeys(("fact", "事实"), "fact"),
    **dict.fromkeys(("analysis", "分析"), "analysis"),
    **dict.fromkeys(("assumption", "假设"), "assumption"),
    **dict.fromkeys(("disputed", "有分歧"), "disputed"),
}
_MARK = re.compile(rf" ?\[(?:({'|'.join(_STANDINGS)})|(?:calc|计算) ?[:：] ?([^\[\]]+))\]", re.I)


def written(typed: Line, before: Line | None) -> Line:
    """`typed` in the place of `before`. Its own grounds name the passages that it was given."""
    node, was = typed.node, before.node if before else None
    if isinstance(node, tree.Section) and isinstance(was, tree.Section):
        node = was.but(heading=node.heading)
    node = node.but(id=(before or typed).id, edit=was.edit if was else None)
    if isinstance(node, tree.Row) and typed.kind == "row":
        node = _row(node, was if isinstance(was, tree.Row) else None)
    elif isinstance(node, tree.Statement):
        runs, marks = _without_marks(node.runs)
        node = node.but(runs=runs)
        node = _claim(node, was, marks) if states_something(runs) else _plain(node)
    else:
        node = _plain(node)
    return Line(typed.kind, node, (before or typed).boxes)


def says_the_same(one: Line, other: Line) -> bool:
    """Whether they have the same words, and make the same kind of claim with them."""
    mine, theirs = ((standing_of(each.node), each.edit.calculations) for each in (one, other))
    return one.reads_as(other) and mine == theirs


def standing_of(authored: tree.Authored) -> Standing:
    grounds = authored.grounds
    if authored.edit and (authored.author == "user" or authored.edit.standing != "fact"):
        return authored.edit.standing
    if grounds and grounds.assumption:
        return "assumption"
    return _STANDINGS.get(grounds.status, "fact") if grounds else "fact"


def awaiting_check(authored: A, passages: Iterable[str] | None = None) -> A:
    """It keeps what it cited, so that a reader can compare, but none of its verdicts."""
    was = authored.grounds or Grounds(status="unchecked")
    grounds = Grounds(
        status="unchecked",
        passages=tuple(dict.fromkeys(was.passages if passages is None else passages)),
        key_finding=was.key_finding,
    )
    edit = (authored.edit or Edit()).but(awaits_check=True, standing=standing_of(authored))
    return authored.but(grounds=grounds, edit=edit)


def under_its_header(lines: Sequence[Line], header: Line) -> list[Line]:
    """A row says something else when its columns are renamed, so it is checked again."""

    def doubted(each: A) -> A:
        return awaiting_check(each) if each.grounds else each

    return [
        replace(line, node=doubted(line.node).but(cells=tuple(map(doubted, line.node.cells))))
        if line.kind == "row" and line.boxes == header.boxes and isinstance(line.node, tree.Row)
        else line
        for line in lines
    ]


def states_something(runs: Iterable[tree.Run]) -> bool:
    """A lead-in such as "The main findings are:" is no claim, and neither is a bare formula."""
    words = "".join(run.text for run in runs if isinstance(run, tree.Text))
    lead_in = is_lead_in(Statement(id=0, kind="sentence", block=0, text=words))
    return bool(re.search(r"\d" if lead_in else r"\w", words))


def _plain(node: A) -> A:
    return node.but(author="user", grounds=None, edit=(node.edit or Edit()).but(awaits_check=False))


def _claim(node: A, was: tree.Authored | None, marks: Sequence[re.Match[str]]) -> A:
    """It is the same kind of claim as the one that it replaces, unless its marks say otherwise."""
    named = [_STANDINGS[mark[1].lower()] for mark in marks if mark[1]]
    former = (was and was.edit) or Edit()
    text = tree.row_text(node) if isinstance(node, tree.Row) else tree.words_of(_runs_of(node))
    still_used = (each for each in former.calculations if each.rpartition("=")[2].strip() in text)
    edit = former.but(
        standing=named[-1] if named else standing_of(was) if was else "fact",
        calculations=tuple([mark[2].strip() for mark in marks if mark[2]] or still_used),
        earlier=None,
    )
    both = [each.grounds for each in (node, was) if each and each.grounds]
    own = node.but(author="user", edit=edit, grounds=was and was.grounds)
    return awaiting_check(own, (passage for grounds in both for passage in grounds.passages))


def _runs_of(node: tree.Authored) -> tuple[tree.Run, ...]:
    return node.runs if isinstance(node, tree.Statement) else ()


def _row(row: tree.Row, was: tree.Row | None) -> tree.Row:
    """Where each cell had evidence of its own, those that were left alone keep it."""
    bare = [_without_marks(cell.runs) for cell in row.cells]
    cells = [tree.Statement(runs=runs) for runs, _ in bare]
    if was is None or not any(cell.grounds for cell in was.cells):
        given = (p for each in (row, *row.cells) if each.grounds for p in each.grounds.passages)
        row = row.but(cells=tuple(cells), grounds=Grounds(status="unchecked", passages=(*given,)))
        return _claim(row, was, [mark for _, marks in bare for mark in marks])

    def is_same(column: int) -> bool:
        old, new = ([wording(tree.words_of(c.runs)) for c in each] for each in (was.cells, cells))
        return old[column : column + 1] == new[column : column + 1]

    for column, cell in enumerate(cells):
        old = was.cells[column] if column < len(was.cells) else None
        if old and is_same(column) and not bare[column][1]:
            kept = old.but(runs=cell.runs)  # The first cell says what the others are about.
            cells[column] = kept if is_same(0) or not old.grounds else awaiting_check(kept)
        elif cell.runs and (column or (old and old.grounds)):
            named = cell.but(id=(old and old.id) or f"{row.id}x{column}")
            cells[column] = _claim(named, old, bare[column][1])
        else:
            cells[column] = _plain(cell)
    row = row.but(cells=tuple(cells))
    return _claim(row, was, ()) if was.grounds else _plain(row)


def _without_marks(runs: Sequence[tree.Run]) -> tuple[tuple[tree.Run, ...], list[re.Match[str]]]:
    """Takes out `[analysis]` and the like, which say how the words are to be checked."""
    prose = [run for run in runs if isinstance(run, tree.Text) and not run.code]
    marks = [mark for run in prose for mark in _MARK.finditer(run.text)]
    bare = [
        replace(run, text=_MARK.sub("", run.text))
        if isinstance(run, tree.Text) and not run.code
        else run
        for run in runs
    ]
    kept = tuple(run for run in bare if not isinstance(run, tree.Text) or run.text)
    return (kept, marks) if tree.words_of(kept) else (tuple(runs), [])
