"""What a user decides about a line without typing: its citation, a conflict, or a flag."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from masthead.errors import InputError
from masthead.models import tree
from masthead.models.edits import Choice, Edit, Rewording
from masthead.models.evidence import Excerpt
from masthead.models.report import Report
from masthead.phrases import Phrase
from masthead.publishing.edits.altering import altered, place_of
from masthead.publishing.edits.authorship import awaiting_check
from masthead.publishing.edits.evidence import with_evidence
from masthead.publishing.edits.lines import lines_of, with_lines
from masthead.publishing.edits.merging import merged


def citing(report: Report, name: str, excerpt: Excerpt) -> Report:
    """The claim cites this passage first, and is checked again."""
    lines = lines_of(report)
    piece = next(each for each in lines[place_of(lines, name)].pieces if each.id == name)
    if not (piece.grounds and piece.edit):
        refusal = "Only a sentence or a row that you have edited can be given a citation."
        raise InputError(Phrase("edit_cannot_cite", refusal))
    cited = awaiting_check(piece, (excerpt.passage.id, *piece.grounds.passages))
    changes = {"grounds": cited.grounds, "edit": (cited.edit or Edit()).but(earlier=None)}
    return with_evidence(amending(report, {name: changes}), found=[excerpt])


def chosen(report: Report, choice: Choice, ids: Iterator[str]) -> Report:
    lines = lines_of(report)
    at = place_of(lines, choice.line)
    line, first = lines[at], lines[at].edit.rival_of
    if choice.keep == "both" or not any(each.id == first for each in lines):
        lines[at] = line.noting(rival_of="") if first else line
        settled = {
            each.id: {"grounds": each.grounds.but(evidence_changed=False)}
            for each in line.pieces
            if each.grounds
        }
        return amending(with_lines(report, lines), settled)
    other = place_of(lines, first)
    if choice.keep == "this" and line.kind == lines[other].kind:  # It brings its verdict along.
        edit = line.edit.but(rival_of="", is_placed=lines[other].edit.is_placed)
        lines[other] = replace(line.but(id=first, edit=edit), boxes=lines[other].boxes)
        return with_evidence(with_lines(report, [*lines[:at], *lines[at + 1 :]]))
    changes = [Rewording(line=first, text=line.markdown)] * (choice.keep == "this")
    mine = altered(report, [*changes, Rewording(line=line.id, text="")])
    return merged(report, mine, report, ids).report


def amending(report: Report, changes: Mapping[str, Mapping[str, object]]) -> Report:
    """With new fields for the sentences, rows and cells that have these ids."""
    sections = (
        section.but(blocks=tree.amended(section.blocks, lambda each: {**changes.get(each.id, {})}))
        for section in report.sections
    )
    return report.but(sections=tuple(sections))
