"""The body of a report as one draft, and the edits to it that may stand.

An edit is tried on a copy. Only when it has passed every check does it take the place of the
sentences that it names, so a bad edit costs nothing.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from masthead.checking.claims import check_draft
from masthead.checking.figures.matching import missing
from masthead.checking.grounding import Particulars, is_grounded
from masthead.checking.settling import settle
from masthead.drafts.limits import MergedLimits
from masthead.drafts.markup import apply_patches
from masthead.models.base import Frozen
from masthead.models.draft import Draft, Patch, Statement
from masthead.models.evidence import Excerpt
from masthead.models.parts import Part
from masthead.wording import fold, plain

CUT = "The Copy Editor cut it, as told twice or at odds with the sections."
_NEW_FIGURE = "It brings a figure that the limits which it merges do not have."
_DENIES_A_SOURCE = re.compile(
    r"\b(?:no|none of the)\s+(?:\w+\s+)?(?:sources?|data|evidence|information|records?)\b"
    r"|\b(?:not|never)\s+(?:exist|available|been published|published)|\bunavailable\b"
    r"|(?:没有|无)(?:任何|公开)*(?:来源|资料|数据|证据)|不存在|未[曾予]?公[开布]",
    re.IGNORECASE,
)


class Edit(Frozen):
    """`new` takes the place of the first statement that it replaces, and the others go."""

    replaces: tuple[int, ...]
    new: tuple[Statement, ...] = ()


class Edits(Frozen):
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Outcome:
    drafts: dict[Part, Draft]  # Of the parts that changed.
    limits: MergedLimits
    made: list[Edit]
    set_aside: list[tuple[Edit, str]]  # Each with the reason.


@dataclass(frozen=True)
class Proof:
    parts: dict[Part, Draft]  # No two of their statements share an id, nor two parts a block.
    whole: Draft
    part_of: dict[int, Part]
    by_id: dict[int, Statement]

    @classmethod
    def of(cls, drafts: Mapping[Part, Draft]) -> Self:
        statements: list[Statement] = []
        parts = {}
        for part, draft in drafts.items():
            first_block = 1 + max((s.block for s in statements), default=0)
            renumbered = tuple(
                s.but(id=number, block=first_block + s.block)
                for number, s in enumerate(draft.statements, len(statements) + 1)
            )
            statements += renumbered
            parts[part] = draft.but(statements=renumbered, next_id=len(statements) + 1)
        cited = [passage for statement in statements for passage in statement.passages]
        shown = [passage for draft in drafts.values() for passage in draft.evidence]
        whole = Draft(
            statements=tuple(statements),
            evidence=tuple(dict.fromkeys([*cited, *shown])),
            next_id=len(statements) + 1,
            results=tuple(dict.fromkeys(r for draft in drafts.values() for r in draft.results)),
            brief="\n".join(dict.fromkeys(draft.brief for draft in drafts.values())),
            language=next((draft.language for draft in drafts.values()), ""),
            assumptions=tuple(text for draft in drafts.values() for text in draft.assumptions),
            headings=tuple(dict.fromkeys(h for draft in drafts.values() for h in draft.headings)),
        )
        part_of = {s.id: part for part, draft in parts.items() for s in draft.statements}
        return cls(parts, whole, part_of, {s.id: s for s in statements})

    def read(
        self, patches: Sequence[tuple[Sequence[int], str]], open_to: Collection[int]
    ) -> list[Edit]:
        """Parses patches, and drops any that names a statement which is closed or taken."""
        free, next_id = set(open_to), self.whole.next_id
        edits = []
        for numbers, text in patches:
            replaces = tuple(dict.fromkeys(numbers))
            if not replaces or not free.issuperset(replaces):
                continue
            old = self.by_id[replaces[0]]
            new: tuple[Statement, ...] = ()
            if text.strip():
                alone = self.whole.but(statements=(old,), next_id=next_id)
                patched = apply_patches(alone, [Patch(id=old.id, text=text)])
                new = tuple(s.but(block=old.block) for s in patched.statements)
                next_id = patched.next_id
                if not new or (new == (old,) and len(replaces) == 1):
                    continue
            free.difference_update(replaces)
            edits.append(Edit(replaces=replaces, new=new))
        return edits

    def tried(self, edits: Sequence[Edit], evidence: Mapping[str, Excerpt]) -> Draft:
        """The copy for the Fact Checker, where only the new statements are left to check."""
        replacing = {edit.replaces[0]: edit.new for edit in edits if edit.new}
        sound = [s for s in self.whole.statements if not (s.fault or s.doubt)]
        copy = self.whole.but(statements=tuple(n for s in sound for n in replacing.get(s.id, (s,))))
        covered = {s.id: edit for edit in edits for s in edit.new if s.kind == "limit"}

        def marked(statement: Statement) -> Statement:
            if statement.id in self.by_id:
                return self.by_id[statement.id].but(fact_checked=True)
            if statement.id in covered:
                told = [self.by_id[number].text for number in covered[statement.id].replaces]
                is_sound = is_grounded(statement.text, map(plain, told))
                return statement.but(fault="" if is_sound else _NEW_FIGURE)
            return statement

        checked = check_draft(copy, evidence) if replacing else copy
        return copy.but(statements=tuple(map(marked, checked.statements)))

    def settled(self, edits: Sequence[Edit], checked: Draft) -> Outcome:
        """Makes each edit that has passed the checks and would cost the report nothing else."""
        verdicts = {s.id: s for s in checked.statements}
        parts, wording = dict(self.parts), dict[str, str]()
        made, set_aside = [], []
        # Cuts come last, and from the end, so that any "It" after them is already mended or cut.
        for edit in sorted(edits, key=_cutting_order):
            new = tuple(verdicts[s.id] for s in edit.new)
            old = [self.by_id[number] for number in edit.replaces]
            if reason := _failure(old, new):
                set_aside.append((edit, reason))
            elif old[0].kind == "limit":
                wording |= dict.fromkeys((s.text for s in old), new[0].text if new else "")
                made.append(edit)
            else:
                changed = self._changed(parts, edit.but(new=new))
                if reason := self._loss(parts, changed, edit):
                    set_aside.append((edit, reason))
                else:
                    parts |= changed
                    made.append(edit)
        drafts = {part: draft for part, draft in parts.items() if draft is not self.parts[part]}
        return Outcome(drafts, MergedLimits(wording=wording), made, set_aside)

    def _changed(self, parts: Mapping[Part, Draft], edit: Edit) -> dict[Part, Draft]:
        def replaced(statement: Statement) -> tuple[Statement, ...]:
            if edit.new and statement.id == edit.replaces[0]:
                return tuple(statement if s.id == statement.id else s for s in edit.new)
            return (
                statement.but(doubt=CUT, cause="repeat")
                if statement.id in edit.replaces
                else statement,
            )

        changed = {}
        for part in {self.part_of[number] for number in edit.replaces}:
            draft = parts[part]
            statements = tuple(new for old in draft.statements for new in replaced(old))
            cited = (passage for statement in statements for passage in statement.passages)
            changed[part] = draft.but(
                statements=statements,
                evidence=tuple(dict.fromkeys([*draft.evidence, *cited])),
                next_id=max(draft.next_id, *(statement.id + 1 for statement in statements)),
            )
        return changed

    def _loss(self, parts: Mapping[Part, Draft], changed: Mapping[Part, Draft], edit: Edit) -> str:
        """What the report would lose by an edit. Empty if it loses only a repeat."""
        after = {part: _claims(draft) for part, draft in {**parts, **changed}.items()}
        for part in changed:
            left = {s.id for s in after[part]}
            if any(s.id not in left and s.id not in edit.replaces for s in _claims(parts[part])):
                return "A sentence that points back at it would go too."
            if not left or len(left) * 2 < len(_claims(self.parts[part])):
                return "Too little of its section would be left."
        standing = {s.id for claims in after.values() for s in claims}
        if any(s.is_claim and s.passages and s.id not in standing for s in edit.new):
            return "It points back at a sentence that was removed."
        body = [plain(s.text) for claims in after.values() for s in claims]
        for old in (self.by_id[number] for number in edit.replaces):
            told = Particulars.of(plain(old.text))
            if old.is_claim and (lost := missing(told.figures, told.text, body)):
                return f"No section would give the figure {lost[0].text} any more."
        return ""


def _claims(draft: Draft) -> list[Statement]:
    return [statement for statement in settle(draft).statements if statement.is_claim]


def _cutting_order(edit: Edit) -> tuple[bool, int]:
    cuts = edit.replaces[1:] if edit.new else edit.replaces
    return bool(cuts), -max(cuts, default=0)


def _failure(old: Sequence[Statement], new: Sequence[Statement]) -> str:
    cut = old[1:] if new else old
    if len({s.kind == "limit" for s in old}) > 1 or any(s.kind != old[0].kind for s in new):
        return "It would turn a statement into one of another kind."
    if len(new) > 1 and old[0].kind not in ("sentence", "item"):
        return "It would turn one line into several."
    if any(s.kind in ("row", "header") for s in cut):
        return "A table keeps its rows."
    # A search that found nothing does not show that nothing is there.
    if _denies_a_source([s for s in new if not s.passages]) and not _denies_a_source(old):
        return "It says that no source has what was only not found."
    for statement in new:
        if statement.fault or statement.doubt:
            return statement.fault or statement.doubt
        if not statement.fact_checked:
            return "The Fact Checker did not see it."
    return ""


def _denies_a_source(statements: Sequence[Statement]) -> bool:
    return any(_DENIES_A_SOURCE.search(fold(statement.text)) for statement in statements)
