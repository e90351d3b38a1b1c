"""The parts after the text: references, evidence, and how the report was made."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import get_args

from masthead.models.claims import ClaimStatus, Derivation
from masthead.models.report import Change, Report
from masthead.models.tree import Text
from masthead.publishing.changes import changed_words, pieces
from masthead.publishing.document.citing import (
    ABOUT,
    ASSUMPTIONS,
    anchor_of,
    calculation_key,
    citations_in,
    position_of,
)
from masthead.publishing.document.excerpts import quoted
from masthead.publishing.document.opening import coverage, unread
from masthead.publishing.document.references import file_beside, name_of
from masthead.publishing.elements import (
    Block,
    Citation,
    Heading,
    Inline,
    Inset,
    Item,
    Listing,
    Paragraph,
    Reference,
    Support,
    Table,
    plain,
)
from masthead.publishing.labels import label, locator_in, long_date
from masthead.publishing.markdown.parsing import safe_link
from masthead.text import one_line

_CONTEXT_CHARACTERS = 40
_LONGEST_LINE = 1000
_LONG_NUMBER = re.compile(r"(?<![\w.,])[1-9]\d{4,20}(?!\d)", re.ASCII)


def retrieved(reference: Reference, language: str) -> str:
    date = long_date(reference.source.retrieved_at, language)
    return label("retrieved", language).format(date) if date else ""


def heading_of(reference: Reference) -> str:
    """The source as the text cites it, and its title."""
    name, cited = name_of(reference.source), reference.cited_as
    if not cited:
        return f"[{reference.number}] {name}"
    return name if cited.startswith(name[:20]) else f"{cited} · {name}"


def place_of(support: Support, language: str) -> str:
    """Where a passage stands in its source, and whether it was read from a picture."""
    locator = "" if support.reference.has_one_page else support.passage.locator
    place = one_line(locator_in(locator, language), 80)
    return (place + label("brackets", language).format("OCR") * support.passage.ocr).strip()


def quoted_by(supports: Sequence[Support], context: int) -> tuple[list[Inline], list[Block]]:
    """One passage, marked for every claim that cites it. A query's result is shown whole."""
    passage = supports[0].passage
    # A heading that opens the passage is left out, since the locator gives it.
    heading = re.match(rf"(?:#+ +)?{re.escape(passage.locator)} *\n+(?=.)", passage.text)
    cut = heading.end() if heading else 0
    spans = ((max(a - cut, 0), b - cut) for each in supports for a, b in each.words if b > cut)
    is_result = supports[0].reference.source.kind == "query"
    return quoted(passage.text[cut:], spans, context, every_row=is_result)


def whereabouts(support: Support, language: str) -> str:
    """The file, the place in it and the retrieval date, as far as they are known."""
    source = support.reference.source
    parts = (
        file_beside(source),
        place_of(support, language),
        retrieved(support.reference, language),
    )
    return label("comma", language).join(one_line(part) for part in parts if part)


def working(derivations: Iterable[Derivation]) -> str:
    """The arithmetic of each calculation, one to a line."""
    lines = []
    for derivation in derivations:
        expression = derivation.shown.replace("*", "×").replace(" - ", " − ")
        line = one_line(f"{expression} = {derivation.result}", _LONGEST_LINE)
        lines.append(_LONG_NUMBER.sub(lambda number: f"{int(number[0]):,}", line))
    return "\n".join(dict.fromkeys(lines))


def assumptions(report: Report, sections: list[list[Block]]) -> Inset:
    """Every sentence that sets figures of its own. A table of them is named, not repeated."""
    language = report.language
    tables = {
        citation.claim.id: label("assumed_table", language).format(table.caption)
        for blocks in sections
        for table in blocks
        if isinstance(table, Table) and table.caption
        for citation in citations_in(table)
    }
    entries = (tables.get(claim.id, claim.text) for claim in report.claims if claim.assumption)
    note = Paragraph([Text(label("assumptions_note", language))], "note", ASSUMPTIONS)
    listed = list(dict.fromkeys(entries))
    return Inset(
        "assumptions", [_heading("assumptions", language), note, *[_bullets(listed)] * bool(listed)]
    )


def reference_list(
    references: list[Reference], language: str, leading: Sequence[Citation]
) -> Inset:
    """Where there is no evidence to lead to, the `leading` citations lead to these entries."""
    anchors = {each.anchor: each.reference for citation in leading for each in citation.supports}
    blocks: list[Block] = [_heading("references", language)]
    if references[0].cited_as:
        references = sorted(references, key=lambda reference: plain(reference.entry).casefold())
    for reference in references:
        number = [] if reference.cited_as else [Text(f"[{reference.number}] ")]
        own = tuple(anchor for anchor, cited in anchors.items() if cited is reference)
        blocks.append(Paragraph([*number, *reference.entry], "reference", further_anchors=own))
    return Inset("references", blocks)


def evidence(citations: list[Citation], language: str) -> Inset:
    """Each cited passage once, under its source, however many claims rest on it."""
    uses: dict[int, dict[str, list[Support]]] = defaultdict(lambda: defaultdict(list))
    for citation in citations:
        for support in citation.supports:
            uses[support.reference.number][support.anchor].append(support)
    blocks: list[Block] = [
        _heading("evidence", language),
        Paragraph([Text(label("evidence_note", language))], "note"),
    ]
    for number in sorted(uses):
        passages = sorted(uses[number].values(), key=lambda supports: position_of(supports[0]))
        reference = passages[0][0].reference
        blocks.append(_source_line(reference, language))
        if query := reference.source.query:
            blocks.append(Paragraph([Text(one_line(query, 2000), code=True)], "source"))
        blocks += _excerpts(passages, language)
    if calculations := _calculations(citations):
        blocks += [_heading("calculations", language, level=3), *calculations]
    return Inset("evidence", blocks)


def _calculations(citations: list[Citation]) -> list[Block]:
    """Each calculation once, under the first sentence that has it."""
    blocks: list[Block] = []
    listed: set[str] = set()
    for citation in citations:
        own = {calculation_key(each): each for each in citation.claim.derivations}
        if fresh := [each for key, each in own.items() if key not in listed]:
            runs: list[Inline] = [
                Text(one_line(citation.claim.text, _LONGEST_LINE) + "\n"),
                Text(working(fresh), bold=True),
                *[Text(" ")] * bool(citation.labels),
                *citation.labels,
            ]
            blocks.append(Paragraph(runs, "excerpt", anchor_of(citation.claim.id)))
        listed |= own.keys()
    return blocks


def _excerpts(passages: list[list[Support]], language: str) -> list[Block]:
    """The passages of one source. Those that are pieces of one table are set as one."""
    blocks: list[Block] = []
    above = None
    for supports in passages:
        first = supports[0]
        opening, rest = quoted_by(supports, _CONTEXT_CHARACTERS)
        # Which rows of a result they were matters little beside the rows themselves.
        place = "" if first.reference.source.query and rest else place_of(first, language)
        table = rest[0] if len(rest) == 1 and isinstance(rest[0], Table) else None
        head = table and (place, plain(opening), table.rows[0])
        if table and head == above and isinstance(blocks[-1], Table):
            blocks[-1].rows += table.rows[1:]
            blocks.insert(-1, Paragraph([], "excerpt", first.anchor))
            continue
        above = head
        colon = label("colon", language) if plain(opening) else ""
        runs: list[Inline] = [Text(place + colon, italic=True), *opening] if place else opening
        blocks += [Paragraph(runs, "excerpt", first.anchor, introduces=bool(rest)), *rest]
    return blocks


def _source_line(reference: Reference, language: str) -> Paragraph:
    source = reference.source
    details = (one_line(file_beside(source) or source.publisher), retrieved(reference, language))
    name = Text(heading_of(reference), bold=True, link=safe_link(source.url))
    return Paragraph([name, Text("".join(f" · {each}" for each in details if each))], "source")


def about(report: Report, citations: list[Citation]) -> Inset:
    language = report.language
    colon, comma = label("colon", language), label("comma", language)
    counts = Counter(citation.claim.status for citation in citations)
    statuses = (f"{counts[s]} {label(s, language)}" for s in get_args(ClaimStatus) if counts[s])
    breakdown = label("brackets", language).format(comma.join(statuses)) if counts else ""
    facts = {
        "question": one_line(report.question, _LONGEST_LINE),
        "claims": f"{len(citations)}{breakdown}",
        "removed": str(len(report.failures)),
        "coverage": coverage(report),
        "models": comma.join(report.models),
        "run": report.run_id,
    }
    lists: dict[str, Sequence[str]] = {
        "skipped": [unread(skipped, language) for skipped in report.skipped],
        "searches": report.searches,
    }
    blocks: list[Block] = [
        _heading("about", language),
        Paragraph(
            [Text(label("extractive" if report.extractive else "method", language))], anchor=ABOUT
        ),
        _bullets([label(name, language) + colon + fact for name, fact in facts.items() if fact]),
    ]
    for name, entries in lists.items():
        if entries:
            blocks += [_heading(name, language, level=3), _bullets(entries)]
    if report.changes:
        items = [Item([Paragraph(_change(change, language))]) for change in report.changes]
        blocks += [_heading("changes", language, level=3), Listing(items)]
    return Inset("about", blocks)


def _change(change: Change, language: str) -> list[Inline]:
    """Words that went are struck out, and words that came are bold."""
    went, came = changed_words(change)
    before = [Text(text, struck=is_gone) for text, is_gone in pieces(change.before, went)]
    after = [Text(text, bold=is_new) for text, is_new in pieces(change.after, came)]
    lead = Text(label(change.kind, language) + label("colon", language))
    return [lead, *before, *[Text(" → ")] * bool(before and after), *after]


def _heading(name: str, language: str, level: int = 2) -> Heading:
    return Heading(level, [Text(label(name, language))])


def _bullets(entries: Sequence[str]) -> Listing:
    return Listing([Item([Paragraph([Text(one_line(text, _LONGEST_LINE))])]) for text in entries])
