"""Works out which sentences a user has edited, so that only the others keep their evidence."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from masthead.drafts.mending import is_lead_in
from masthead.models.draft import Statement
from masthead.models.report import Claim, Report
from masthead.publishing.document.citing import anchor_of
from masthead.publishing.elements import (
    Block,
    Inline,
    Marker,
    NoteDefinition,
    Paragraph,
    Table,
    Text,
    plain,
    walk,
)
from masthead.publishing.markdown.parsing import merged, parse_line
from masthead.publishing.markdown.writing import write_line
from masthead.sentences import sentence_spans
from masthead.wording import plain as without_markup

_MOST_SENTENCES = 8  # In one claim, such as a list item.
_OUR_LABEL = re.compile(r"c\d+|e-[0-9a-f]{8}|e-about")


def _wording(text: str) -> str:
    return re.sub(
        r" ?\| ?| (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ",
        lambda m: m[0].strip(),
        " ".join(text.split()),
    )


class Reconciler:
    """Marks each sentence of some blocks with its old claim, or with a new and unchecked one.

    A marker in the blocks may name a claim, or the anchor of a passage. It is only a hint: the
    wording decides.
    """

    def __init__(self, report: Report) -> None:
        self.claims: list[Claim] = []
        self.found_edits = False
        self._old = {claim.id: claim for claim in report.claims}
        self._passages = {anchor_of(passage.id): passage.id for passage in report.passages}
        self._by_wording: dict[str, list[Claim]] = defaultdict(list)
        for claim in report.claims:
            for wording in {_wording(claim.text), _wording(plain(parse_line(claim.text)))}:
                self._by_wording[wording].append(claim)
        self._used: set[str] = set()
        self._ids = (f"c{n}" for n in count(len(self._old) + 1) if f"c{n}" not in self._old)

    def mark(self, blocks: list[Block], section: int) -> None:
        for block in walk(b for b in blocks if not isinstance(b, NoteDefinition)):
            if isinstance(block, Paragraph):
                block.runs = self._paragraph(block.runs, section)
            elif isinstance(block, Table):
                for row in block.rows[1:]:
                    hints = [
                        run.label
                        for cell in row
                        for run in cell
                        if self._is_hint(run) and isinstance(run, Marker)
                    ]
                    row[:] = [[run for run in cell if not self._is_hint(run)] for cell in row]
                    whole = [run for cell in row for run in (Text(" | "), *cell)][1:]
                    row[-1].append(self._claim(whole, hints, section))

    def _is_hint(self, run: Inline) -> bool:
        return isinstance(run, Marker) and (
            run.label in self._old or bool(_OUR_LABEL.fullmatch(run.label))
        )

    def _paragraph(self, runs: list[Inline], section: int) -> list[Inline]:
        hints: list[tuple[int, str]] = []
        kept: list[Inline] = []
        length = 0
        for run in runs:
            if isinstance(run, Marker) and self._is_hint(run):
                hints.append((length, run.label))
            else:
                kept.append(run)
                length += len(plain([run]))
        text = plain(kept)
        spans = _sentences(text, [offset for offset, _ in hints])
        pieces = _cut(kept, [end for _, end in spans])
        marked: list[Inline] = []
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
            marked += sentence
            if own or self._known(sentence) or _states_something(sentence):
                marked.append(self._claim(sentence, own, section))
            index += taken
        return merged(marked + pieces[-1])

    def _known(self, runs: list[Inline]) -> list[Claim]:
        text = plain(runs)
        found = self._by_wording.get(_wording(text))
        if not found and not all(isinstance(run, Text) and not run.link for run in runs):
            # A claim's text keeps a formula or a link much as it was written.
            found = self._by_wording.get(_wording(without_markup(write_line(runs))))
        return found or []

    def _claim(self, runs: list[Inline], hints: list[str], section: int) -> Marker:
        if known := self._known(runs):
            cited = {self._passages.get(hint) for hint in hints}
            claim = min(
                known,
                key=lambda c: (c.id not in hints, cited.isdisjoint(c.passages), c.id in self._used),
            )
            self.found_edits |= hints != [claim.id] or claim.section != section
        else:
            # What it cited before stays within reach, for the reader to compare.
            before = [self._old[hint] for hint in hints if hint in self._old]
            passages = [passage for old in before for passage in old.passages]
            passages += [self._passages[hint] for hint in hints if hint in self._passages]
            claim = Claim(
                id=before[0].id if before else next(self._ids),
                section=section,
                text=" ".join(plain(runs).split()),
                passages=tuple(dict.fromkeys(passages)),
                status="unchecked",
                key_finding=any(old.key_finding for old in before),
            )
            self.found_edits = True
        if claim.id in self._used:
            claim, self.found_edits = claim.but(id=next(self._ids)), True
        self._used.add(claim.id)
        self.claims.append(claim.but(section=section))
        return Marker(claim.id)


def _states_something(sentence: list[Inline]) -> bool:
    """A lead-in such as "The main findings are:" is no claim, and neither is a bare formula."""
    words = "".join(run.text for run in sentence if isinstance(run, Text))
    lead_in = Statement(id=0, kind="sentence", block=0, text=words)
    return bool(re.search(r"\w", words)) and not is_lead_in(lead_in)


def _sentences(text: str, marks: list[int]) -> list[tuple[int, int]]:
    """Sentences, which also end wherever a citation stood, unless only a full stop follows it."""
    ends = {offset + (text[offset : offset + 1] in (".", "。")) for offset in marks}
    spans: list[tuple[int, int]] = []
    start = 0
    for end in sorted(ends | {len(text)}):
        spans += [(start + first, start + last) for first, last in sentence_spans(text[start:end])]
        start = end
    return spans


def _cut(runs: list[Inline], offsets: list[int]) -> list[list[Inline]]:
    """The runs up to each offset into their text, and then the rest."""
    pieces: list[list[Inline]] = [[] for _ in range(len(offsets) + 1)]
    index = position = 0
    for run in runs:
        for part in _parts(run, position, offsets, index):
            size = len(plain([part]))
            while index < len(offsets) and position >= offsets[index] and size:
                index += 1
            pieces[index].append(part)
            position += size
    return pieces


def _parts(run: Inline, position: int, offsets: list[int], index: int) -> Iterator[Inline]:
    if not isinstance(run, Text):
        yield run
        return
    start = 0
    while index < len(offsets) and (cut := offsets[index] - position) < len(run.text):
        if cut > start:
            yield replace(run, text=run.text[start:cut])
            start = cut
        index += 1
    yield replace(run, text=run.text[start:])


def _flat(pieces: list[list[Inline]]) -> list[Inline]:
    return [run for piece in pieces for run in piece]
