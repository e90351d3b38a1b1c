"""Works out which sentences a user has edited, so that only the others keep their evidence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from masthead.models import tree
from masthead.models.claims import Claim, Grounds
from masthead.models.report_json import ReportJson
from masthead.models.tree import Marker, Text
from masthead.publishing.document.citing import anchor_of
from masthead.publishing.edits.authorship import states_something
from masthead.publishing.edits.lines import wording
from masthead.publishing.elements import Inline, as_runs, plain
from masthead.publishing.lasting_ids import unused_ids
from masthead.publishing.loading.folding import Folder, cut, standing, statement, with_standing
from masthead.publishing.markdown.parsing import parse_line
from masthead.publishing.markdown.writing import write_line
from masthead.sentences import sentence_spans
from masthead.wording import plain as without_markup

_MOST_SENTENCES = 8  # In one claim, such as a list item.
_COLON = re.compile("[:：]")
_OUR_LABEL = re.compile(r"c\d+|e-[0-9a-f]{8}|e-about|e-assumed")


class Reconciler(Folder):
    """Builds the tree of a text that the user may have edited.

    A sentence whose words are those of a claim is that claim. Any other is the user's, and is
    unchecked. A marker may name a claim or the anchor of a passage, but it is only a hint.
    """

    def __init__(self, original: ReportJson) -> None:
        super().__init__(original.claims)
        self._passages = {anchor_of(passage.id): passage.id for passage in original.passages}
        self._by_wording: dict[str, list[Claim]] = defaultdict(list)
        for claim in original.claims:
            for words in {wording(claim.text), wording(plain(parse_line(claim.text)))}:
                self._by_wording[words].append(claim)
        self._used: set[str] = set()
        self._ids = unused_ids(self.claims)

    def is_ours(self, label: str) -> bool:
        return label in self.claims or bool(_OUR_LABEL.fullmatch(label))

    def row(self, header: tree.Row, cells: list[list[Inline]]) -> tree.Row:
        row, hints = self.without_markers(cells)
        whole = [run for cell in row.cells if cell.runs for run in (Text(" | "), *cell.runs)][1:]
        known = [claim for claim in self._known(whole) if claim.column is None]
        own_cells = {
            column: [Text(tree.cell_text(header, row, column))] for column in range(len(cells))
        }
        is_by_cell = [
            any(claim.column is not None for claim in [*self._known(text), *self._named(own)])
            for text, own in zip(own_cells.values(), hints, strict=True)
        ]
        # A marker in the last cell may be the row's. In any other it can only be the cell's.
        has_row_claim = bool(known) or not (any(is_by_cell) or any(hints[:-1]))
        for column, text in own_cells.items():
            if is_by_cell[column] or (hints[column] and not has_row_claim):
                own = self._standing(self._known(text), hints[column])
                row = with_standing(row, column, own)
        if has_row_claim:
            all_hints = [hint for own in hints for hint in own]
            row = with_standing(row, None, self._standing(known, all_hints))
        return row

    def statements(self, runs: list[Inline]) -> Iterator[tree.Statement]:
        hints: list[tuple[int, str]] = []
        kept: list[Inline] = []
        length = 0
        for run in runs:
            if isinstance(run, Marker) and self.is_ours(run.label):
                hints.append((length, run.label))
            else:
                kept.append(run)
                length += len(plain([run]))
        text = plain(kept)
        sentences = _sentences(text, [offset for offset, _ in hints])
        spans = [part for span in sentences for part in self._without_lead_in(text, *span)]
        pieces = cut(kept, [end for _, end in spans])
        index = 0
        while index < len(spans):
            lengths = range(min(_MOST_SENTENCES, len(spans) - index), 1, -1)
            taken = next((n for n in lengths if self._known(_flat(pieces[index : index + n]))), 1)
            sentence = _flat(pieces[index : index + taken])
            start, end = spans[index][0], spans[index + taken - 1][1]
            own = [
                label
                for offset, label in hints
                if start < offset <= end or (offset > end and not text[end:offset].strip())
            ]
            known = self._known(sentence)
            is_claim = own or known or states_something(as_runs(sentence))
            yield statement(sentence, self._standing(known, own) if is_claim else None)
            index += taken
        if pieces[-1]:
            yield statement(pieces[-1])

    def _without_lead_in(self, text: str, start: int, end: int) -> list[tuple[int, int]]:
        """A sentence, or its two parts if a claim follows a lead-in such as "Key findings:"."""
        colon = _COLON.search(text, start, end)
        if not colon or self._known([Text(text[start:end])]):
            return [(start, end)]
        is_claim = self._known([Text(text[colon.end() : end])])
        return [(start, colon.end()), (colon.end(), end)] if is_claim else [(start, end)]

    def _named(self, hints: list[str]) -> list[Claim]:
        return [self.claims[hint] for hint in hints if hint in self.claims]

    def _known(self, runs: Sequence[Inline]) -> list[Claim]:
        """The claims that have these words."""
        found = self._by_wording.get(wording(plain(runs)))
        if not found and not all(isinstance(run, Text) and not run.link for run in runs):
            # Earlier releases kept a formula or a link in a claim's text much as it was written.
            found = self._by_wording.get(wording(without_markup(write_line(runs))))
        return found or []

    def _standing(self, known: list[Claim], hints: list[str]) -> tree.Authored:
        cited = [self._passages[hint] for hint in hints if hint in self._passages]
        if not known:
            # It keeps the passages that it cited before, so that a reader can compare them.
            before = self._named(hints)
            passages = [*(passage for old in before for passage in old.passages), *cited]
            grounds = Grounds(
                status="unchecked",
                passages=tuple(dict.fromkeys(passages)),
                key_finding=any(old.key_finding for old in before),
            )
            return tree.Authored(id=next(self._ids), author="user", grounds=grounds)
        claim = min(
            known,
            key=lambda c: (
                c.id not in hints,
                set(cited).isdisjoint(c.passages),
                c.id in self._used,
            ),
        )
        if claim.id in self._used:  # The user has copied it.
            claim = claim.but(id=next(self._ids))
        self._used.add(claim.id)
        return standing(claim)


def _sentences(text: str, marks: list[int]) -> list[tuple[int, int]]:
    """Where the sentences are. One also ends where a citation stood, or at the stop after it."""
    ends = {offset + (text[offset : offset + 1] in (".", "。")) for offset in marks}
    spans: list[tuple[int, int]] = []
    start = 0
    for end in sorted(ends | {len(text)}):
        spans += [(start + first, start + last) for first, last in sentence_spans(text[start:end])]
        start = end
    return spans


def _flat(pieces: list[list[Inline]]) -> list[Inline]:
    return [run for piece in pieces for run in piece]
