"""Drafts to and from the markup that models read and write."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby

from masthead.drafts.blocks import as_row, cells
from masthead.drafts.mending import block_of, ends_in_a_colon, remove
from masthead.drafts.statements import Piece, finished, is_unfinished, read_pieces
from masthead.models.claims import Removal
from masthead.models.draft import CLAIM_KINDS, Draft, Patch, Statement
from masthead.text import count_words
from masthead.wording import plain

_TABLE = ("header", "row")


def parse_draft(markdown: str, evidence: Sequence[str]) -> Draft:
    """A model's reply as statements. `evidence` lists the passages that it was shown."""
    pieces = _without_loops(_without_cut_end(_without_title(read_pieces(markdown))))
    _name_headers(pieces)
    statements = _numbered(pieces, 1, 0, evidence)
    return Draft(
        statements=tuple(statements), evidence=tuple(evidence), next_id=len(statements) + 1
    )


def show_draft(draft: Draft, only: Collection[int] | None = None) -> str:
    """A draft for a prompt: one statement a line, after its id."""
    labels = {passage: label for label, passage in reversed(list(enumerate(draft.evidence, 1)))}
    shown = [s for s in draft.statements if only is None or s.id in only]
    return "\n\n".join(
        "\n".join(f"S{statement.id}: {_markup(statement, labels)}" for statement in block)
        for _, block in groupby(shown, block_of)
    )


def flags_of(statement: Statement) -> str:
    """Those of [analysis], [assumption] and [disputed] that it has."""
    flags = ("analysis", "assumption", "disputed")
    return "".join(f"[{flag}]" for flag in flags if getattr(statement, flag))


def draft_words(draft: Draft) -> int:
    """The length of the text that a reader gets in the section itself."""
    return sum(
        count_words(plain(statement.text))
        for statement in draft.statements
        if statement.kind not in ("limit", "chart", "math")
    )


def apply_patches(draft: Draft, patches: Sequence[Patch]) -> Draft:
    """A patch for id 0 appends, and one with no text deletes. New statements get new ids."""
    deleted: dict[int, Removal | None] = {}
    for patch in patches:
        old = next((s for s in draft.statements if s.id == patch.id), None)
        if (patch.id and not old) or patch.id in deleted:
            continue
        pieces = _without_loops(read_pieces(patch.text))
        if old and not pieces:
            deleted[old.id] = old.removal if old.is_claim else None
        elif pieces:
            draft = _patched(draft, old, pieces)
    return remove(draft, deleted) if deleted else draft


def _patched(draft: Draft, old: Statement | None, pieces: list[Piece]) -> Draft:
    if old:
        pieces = _in_the_form_of(old, pieces)
    if not old or old.kind not in _TABLE:
        _name_headers(pieces)
    free_block = max((statement.block for statement in draft.statements), default=-1) + 1
    new = _numbered(pieces, draft.next_id, free_block, draft.evidence)
    statements = list(draft.statements)
    if old is None:
        told = {_content(statement) for statement in statements}
        if all(_content(statement) in told for statement in new):
            return draft
        statements += new
    else:
        if old.is_claim and not any(piece.marks.written for piece in pieces):
            # The model forgot the markers. The checks decide whether the old ones still fit.
            new = [s.but(**_marks(old)) if s.is_claim else s for s in new]
        if [_content(statement) for statement in new] == [_content(old)]:
            return draft
        had = (*old.dropped, *old.passages)
        new = [s.but(dropped=tuple(p for p in had if p not in s.passages)) for s in new]
        statements = _spliced(statements, old, new)
    return draft.but(statements=tuple(statements), next_id=draft.next_id + len(new))


def _in_the_form_of(old: Statement, pieces: list[Piece]) -> list[Piece]:
    """Bare text keeps the kind of what it replaces: an item stays an item, a heading a heading."""
    first = pieces[0]
    if old.kind == "header" and first.kind == "row":
        first.kind = "header"
    if any(piece.kind != "sentence" or piece.block != first.block for piece in pieces):
        return pieces
    is_cited = any(piece.marks.labels for piece in pieces)
    if old.kind == "item" or (old.kind in ("heading", "chart", "limit") and not is_cited):
        for piece in pieces[1:]:
            first.text += f" {piece.text}" if first.text[-1].isascii() else piece.text
            first.marks.add(piece.marks)
        first.kind, first.prefix = old.kind, old.prefix
        return [first]
    if old.kind in _TABLE and len(pieces) == 1 and "|" in first.text:
        first.kind, first.text = old.kind, as_row(cells(first.text))
    return pieces


def _spliced(statements: list[Statement], old: Statement, new: list[Statement]) -> list[Statement]:
    place = statements.index(old)
    end = place + 1
    while end < len(statements) and block_of(statements[end]) == block_of(old):
        end += 1
    fits = new[0].kind == old.kind or (old.kind, new[0].kind) == ("header", "row")
    inside = [s.but(block=old.block) for s in new if fits and block_of(s) == block_of(new[0])]
    if old.kind == "item":
        indent = old.prefix[: -len(old.prefix.lstrip())]
        inside = [
            s.but(prefix=old.prefix if s.prefix.strip() == s.prefix else indent + s.prefix)
            for s in inside
        ]
    # Further blocks follow the whole paragraph, list or table, which is never cut in two.
    rest = statements[place + 1 : end]
    return statements[:place] + inside + rest + new[len(inside) :] + statements[end:]


def _marks(statement: Statement) -> dict[str, object]:
    names = ("passages", "analysis", "assumption", "disputed", "calculations")
    return {name: getattr(statement, name) for name in names}


def _content(statement: Statement) -> tuple[object, ...]:
    in_order = statement.but(passages=tuple(sorted(statement.passages)))
    return statement.kind, statement.text, *_marks(in_order).values()


def _numbered(
    pieces: list[Piece], first_id: int, first_block: int, evidence: Sequence[str]
) -> list[Statement]:
    statements: list[Statement] = []
    for block, (_, run) in enumerate(groupby(pieces, block_of), first_block):
        for piece in run:
            if piece.kind in ("sentence", "limit"):
                piece.text = finished(piece.text)
            elif piece.kind == "heading":
                piece.prefix = ""
            statements.append(piece.as_statement(first_id + len(statements), block, evidence))
    return statements


def _name_headers(pieces: list[Piece]) -> None:
    """A table without a rule still starts with its header, unless that row cites something."""
    for _, run in groupby(pieces, block_of):
        first = next(run)
        if first.kind == "row" and not first.marks.written:
            first.kind = "header"


def _without_title(pieces: list[Piece]) -> list[Piece]:
    headings = [piece for piece in pieces if piece.kind == "heading"]
    if not headings or pieces[0] is not headings[0]:
        return pieces
    has_peers = any(len(other.prefix) <= len(pieces[0].prefix) for other in headings[1:])
    is_stacked = len(pieces) > 1 and pieces[1].kind == "heading"
    return pieces if has_peers and not is_stacked else pieces[1:]


def _without_cut_end(pieces: list[Piece]) -> list[Piece]:
    if not pieces or not is_unfinished(last := pieces[-1]):
        return pieces
    siblings = [piece for piece in pieces[:-1] if piece.block == last.block]
    if last.kind == "row" and siblings:
        is_cut = len(cells(last.text)) < len(cells(siblings[0].text)) or siblings[-1].marks.written
    else:
        is_cut = last.kind == "sentence" or (
            last.kind == "item" and bool(siblings) and not is_unfinished(siblings[-1])
        )
    return pieces[:-1] if is_cut else pieces


def _without_loops(pieces: list[Piece]) -> list[Piece]:
    """A model that is stuck repeats itself. The same words with another citation are no repeat."""
    first: dict[object, Piece] = {}
    for place, piece in enumerate(pieces):
        may_loop = piece.kind in CLAIM_KINDS | {"limit"} and not piece.prefix.startswith(" ")
        said = piece.block, piece.text.lower().rstrip(".。"), *piece.marks.labels
        first.setdefault(said if may_loop and not ends_in_a_colon(piece.text) else place, piece)
    return list(first.values())


def _markup(statement: Statement, labels: dict[str, int]) -> str:
    opening = {
        "item": f"{statement.prefix} ",
        "heading": "### ",
        "math": "$$ ",
        "chart": f"[chart: {statement.prefix}] ",
        "limit": "[unknown] ",
    }.get(statement.kind, "")
    markers = "".join(f"[{labels[passage]}]" for passage in statement.passages if passage in labels)
    markers += "".join(f"[calc: {each}]" for each in statement.calculations)
    markers = re.sub(
        r"@\{(.*?)\}", lambda at: f"@{labels[at[1]]}" if at[1] in labels else "", markers
    )
    markers += flags_of(statement)
    return f"{opening}{statement.text} {'$$' if statement.kind == 'math' else markers}".rstrip()
