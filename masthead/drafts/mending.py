"""Takes statements out of a draft so that what is left still reads well."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Protocol

from masthead.models.claims import Removal
from masthead.models.draft import Draft, Statement
from masthead.text import count_words
from masthead.wording import fold, plain, stems

_CONNECTIVE = re.compile(
    r"""(?:(?:however|moreover|furthermore|in\ addition|additionally|also|besides|therefore|thus
        |hence|consequently|as\ a\ result|accordingly|similarly|likewise|conversely|meanwhile
        |(?:in|by)\ (?:contrast|comparison)|on\ the\ other\ hand|nevertheless|nonetheless
        |instead|still|even\ so
        |for\ (?:example|instance)|specifically|in\ particular|in\ turn|indeed|that\ said
        |despite\ this|because\ of\ this|in\ other\ words|second(?:ly)?|third(?:ly)?|finally),
    |but|yet|and|thus|therefore)\ +
    |(?:然而|但是|但(?!丁)|不过|可是|此外|另外|而且|并且|因此|所以|因而|于是|例如|比如)[，,]?
    |(?:与此同时|同时|同样地?|相比之下|相反|另一方面|其次|最后|尽管如此|具体而言|换言之|除此之外)[，,]""",
    re.VERBOSE | re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"""(?!it\ (?:is|was|remains|seems|has\ been)\ (?:\w+\ ){1,2}(?:that|to|whether)\b
        |this\ (?:report|section|year|century))
    (?:he|she|it|they|his|her|its|their|this|these|those|such|both\ (?:are|were|have)
        |that\ (?:is|was|figure|number)|the\ (?:former|latter))\b
    |[他她它]|其(?![他它实次])|这|该|此(?![外前])|上述|前者|后者|[两二]者""",
    re.VERBOSE | re.IGNORECASE,
)
_PERSONAL = re.compile(r"(?:he|she|it|they|his|her|its|their)\b|[他她它其]", re.IGNORECASE)
_COUNT = re.compile(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten)\b|[两二三四五六七八九十](?=[个点项种大类条])",
    re.I,
)
_LONGEST_LEAD_IN = 12


class _Placed(Protocol):
    @property
    def block(self) -> int: ...
    @property
    def kind(self) -> str: ...


def block_of(statement: _Placed) -> tuple[int, str]:
    """A key that neighbours share if they form one paragraph, list or table."""
    return statement.block, "row" if statement.kind == "header" else statement.kind


def ends_in_a_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def is_lead_in(statement: Statement) -> bool:
    """Whether it only introduces claims, as "Key findings:" does."""
    return (
        statement.kind in ("sentence", "item")
        and ends_in_a_colon(statement.text)
        and not (statement.passages or statement.assumption)
        and count_words(statement.text) <= _LONGEST_LEAD_IN
    )


def remove(draft: Draft, removals: Mapping[int, Removal | None]) -> Draft:
    """Removes statements by id, with whatever needs them. One that maps to None is not recorded."""
    removed = list(draft.removed)
    blocks: list[list[Statement]] = []
    lost: Statement | None = None  # The sentence just before, if it went.
    for _, run in groupby(draft.statements, block_of):
        block = list(run)
        kept: list[Statement] = []
        headless = block[0].kind == "header" and block[0].id in removals
        for statement in block:
            goes = headless or statement.id in removals
            if not goes and lost and statement.kind == "sentence":
                statement = statement.but(text=_without_connective(statement.text))
                goes = _is_orphan(statement, lost, kept)
            if not goes:
                kept.append(statement)
            elif removal := removals.get(statement.id, statement.removed_for("lost_referent")):
                removed.append(removal)
            if not goes or statement.kind != "sentence":
                lost = None
            elif not lost or not points_back(statement.text):
                lost = statement
        if block[0].kind == "item" and len(kept) < len(block) and blocks and blocks[-1]:
            blocks[-1][-1] = _without_count(blocks[-1][-1])
        blocks.append(_renumbered(kept, block) if block[0].kind == "item" else kept)
    return draft.but(statements=tuple(_pruned(blocks)), removed=tuple(removed))


def _without_connective(text: str) -> str:
    connective = _CONNECTIVE.match(fold(text))
    if not connective:
        return text
    rest = text[connective.end() :]
    return rest if rest[1:2].isupper() else rest[:1].upper() + rest[1:]


def points_back(sentence: str) -> bool:
    """Whether it opens with an "It" or "This" that needs the sentence before."""
    return bool(_POINTS_BACK.match(fold(plain(_without_connective(sentence)))))


def _is_orphan(statement: Statement, lost: Statement, kept: list[Statement]) -> bool:
    if not points_back(statement.text):
        return False
    if not kept or not _PERSONAL.match(plain(statement.text)):
        return True
    # "He" still has its referent if the lost sentence only went on about the same subject.
    if points_back(lost.text):
        return not _PERSONAL.match(plain(_without_connective(lost.text)))
    return stems(lost.text)[:1] != stems(kept[-1].text)[:1]


def _without_count(statement: Statement) -> Statement:
    """Turns "Three risks:" into "Some risks:", for a list that has lost an item."""
    if not is_lead_in(statement):
        return statement
    text = _COUNT.sub(lambda n: "几" if not n[0].isascii() else "\0", statement.text, count=1)
    text = re.sub(r"(?i)\b(the|these|following) \0", r"\1", text)
    return statement.but(text=re.sub(r"^(\**)\0", r"\1Some", text).replace("\0", "some"))


def _depth(item: Statement) -> int:
    return (len(item.prefix) - len(item.prefix.lstrip())) // 4


def _renumbered(kept: list[Statement], block: list[Statement]) -> list[Statement]:
    """Renumbers a list. A label with no sub-item left goes, and an orphaned sub-item moves up."""
    alive = {item.id: item for item in kept}
    parents: list[Statement] = []
    items: list[tuple[int, Statement]] = []
    for item in block:
        parents = [parent for parent in parents if _depth(parent) < _depth(item)]
        if item.id in alive:
            items.append((sum(parent.id in alive for parent in parents), item))
        parents.append(item)
    for place in range(len(items) - 1, -1, -1):
        depth, item = items[place]
        if is_lead_in(item) and (place + 1 == len(items) or items[place + 1][0] <= depth):
            del items[place]
    counts: list[int] = []
    numbered = []
    for depth, item in items:
        counts = [*counts, 0][: depth + 1]
        is_ordered = item.prefix.endswith(".")
        counts[depth] = counts[depth] + 1 if is_ordered else 0
        bullet = f"{counts[depth]}." if is_ordered else "-"
        numbered.append(item.but(prefix="    " * depth + bullet))
    return numbered


def _pruned(blocks: list[list[Statement]]) -> list[Statement]:
    """Drops what introduces or charts something that is no longer there."""
    rows = 0  # Of the table just before.
    for place, block in enumerate(blocks):
        kind = block_of(block[0])[1] if block else ""
        if kind == "chart":
            blocks[place] = block[:1] if rows > 1 else []
        rows = sum(statement.kind == "row" for statement in block)
        if kind == "row" and not rows:
            blocks[place] = []
    following = ""  # The kind of the next block; empty if that one went.
    has_body = False
    for block in reversed(blocks):
        if block and block[0].kind == "limit":
            continue
        if block and block[0].kind == "heading":
            if not has_body:
                block.clear()
            has_body = False
        while block and block[-1].kind == "sentence" and following in ("", "heading"):
            if not is_lead_in(block[-1]):
                block[-1] = block[-1].but(text=without_closing_colon(block[-1].text))
                break
            block.pop()
        following = block[0].kind if block else ""
        has_body = has_body or following not in ("", "heading")
    return [statement for block in blocks for statement in block]


def without_closing_colon(text: str) -> str:
    """Ends the text with a full stop, for when what its colon introduced is gone."""
    return re.sub(
        r"([:：])([*_]*)$", lambda end: (". " if end[1] == ":" else "。").strip() + end[2], text
    )
