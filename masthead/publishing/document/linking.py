"""Links within a document: headings, and the footnotes and `[1]`s of anybody's Markdown."""

import re
from collections import Counter
from dataclasses import replace
from urllib.parse import unquote

from masthead.models.tree import Marker, Text
from masthead.publishing.elements import (
    Block,
    Footnote,
    Heading,
    Inline,
    Inset,
    Listing,
    NoteDefinition,
    Paragraph,
    lines,
    merged,
    plain,
    walk,
)
from masthead.publishing.labels import label
from masthead.publishing.markdown.parsing import NUMBERED_ENTRY

_REFERENCES = re.compile(
    r"references|sources|citations|bibliography|works cited|参考|參考|来源|來源|引用", re.IGNORECASE
)
_CLAIM_ID = re.compile(r"c\d+")


def name_headings(blocks: list[Block]) -> None:
    """Give each heading the anchor that GitHub would."""
    seen: Counter[str] = Counter()
    for block in walk(blocks):
        if isinstance(block, Heading):
            slug = re.sub(r"[^\w -]", "", plain(block.runs).lower()).replace(" ", "-") or "part"
            block.anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def drop_dead_links(blocks: list[Block]) -> None:
    anchors = {block.anchor for block in walk(blocks) if isinstance(block, Heading | Paragraph)}
    anchors.update(*(b.further_anchors for b in walk(blocks) if isinstance(b, Paragraph)))
    for runs in lines(blocks):
        for index, run in enumerate(runs):
            if isinstance(run, Text) and run.link.startswith("#"):
                anchor = unquote(run.link[1:])
                runs[index] = replace(
                    run, link=f"#{anchor}" if anchor and anchor in anchors else ""
                )


def link_numbered_references(blocks: list[Block]) -> None:
    """Where the author listed numbered sources, each `[1]` in the text leads to its entry."""
    entries: dict[str, Paragraph] = {}
    under_references = False
    for block in blocks:
        if isinstance(block, Heading):
            under_references = bool(_REFERENCES.search(plain(block.runs)))
        elif isinstance(block, Paragraph) and (found := NUMBERED_ENTRY.match(plain(block.runs))):
            block.style = "reference"
            entries[found[1]] = block
        elif isinstance(block, Listing) and under_references:
            for item in block.items:
                if item.blocks and isinstance(first := item.blocks[0], Paragraph):
                    found = NUMBERED_ENTRY.match(plain(first.runs))
                    entries[found[1] if found else str(item.number)] = first
    for number, entry in entries.items():
        entry.anchor = f"ref-{number}"
    own = {id(entry.runs) for entry in entries.values()}
    for runs in lines(blocks) if entries else ():
        if id(runs) not in own:
            runs[:] = merged([piece for run in runs for piece in _numbers_linked(run, entries)])


def _numbers_linked(run: Inline, entries: dict[str, Paragraph]) -> list[Inline]:
    if not isinstance(run, Text) or run.link or run.code:
        return [run]
    return [
        replace(run, text=f"[{piece}]", link=f"#ref-{piece}" if piece in entries else "")
        if index % 2
        else replace(run, text=piece)
        for index, piece in enumerate(NUMBERED_ENTRY.split(run.text))
    ]


def gather_footnotes(blocks: list[Block], language: str) -> list[Block]:
    """Number the footnotes by first use, and move their text to the end."""
    definitions = {b.label: b for b in blocks if isinstance(b, NoteDefinition)}
    notes: dict[str, Footnote] = {}

    def resolve(runs: list[Inline], inside_a_note: bool = False) -> list[Inline]:
        resolved: list[Inline] = []
        for run in runs:
            if not isinstance(run, Marker):
                resolved.append(run)
            elif run.label in definitions and not inside_a_note:
                if run.label not in notes:
                    parts = [
                        r for line in lines([definitions[run.label]]) for r in (Text("\n"), *line)
                    ]
                    notes[run.label] = Footnote(len(notes) + 1, resolve(parts[1:], True))
                resolved.append(notes[run.label])
            elif not _CLAIM_ID.fullmatch(run.label):
                resolved.append(Text(f"[^{run.label}]"))
        return resolved

    for runs in lines(b for b in blocks if not isinstance(b, NoteDefinition)):
        runs[:] = resolve(runs)
    # A note that nothing refers to stays where its author put it.
    kept = [b for b in blocks if not (isinstance(b, NoteDefinition) and b.label in notes)]
    for runs in lines(b for b in kept if isinstance(b, NoteDefinition)):
        runs[:] = resolve(runs, True)
    if notes:
        entries = [
            Paragraph([Text(f"{note.number}. "), *note.runs], "reference", f"note-{note.number}")
            for note in notes.values()
        ]
        kept.append(Inset("notes", list(entries), label("notes", language)))
    return kept
