"""Builds the document tree of a report."""

import re

from masthead.models.report import Report, Section
from masthead.publishing import appendices, linking
from masthead.publishing.citing import ANALYSIS_MARK, Citations
from masthead.publishing.labels import label, long_date
from masthead.publishing.parsing import parse, parse_line
from masthead.publishing.plots import plot_of
from masthead.publishing.preflight import check_style
from masthead.publishing.tree import (
    Block,
    ChartBlock,
    Citation,
    Contents,
    Document,
    Heading,
    Inline,
    Inset,
    Item,
    Listing,
    Marker,
    Paragraph,
    PartKind,
    Table,
    Text,
    lines,
    plain,
    walk,
)
from masthead.text import one_line

_FEWEST_CONTENTS = 3
_MOST_CONTENTS = 24  # With more entries than this, subheadings are left out.
_CONTENTS = re.compile(r"(table of )?contents|目\s*[录錄]", re.IGNORECASE)


def compose(report: Report) -> Document:
    language = report.language
    sections = [_section(section) for section in report.sections]
    marked = (run for blocks in sections for runs in lines(blocks) for run in runs)
    order = [run.label for run in marked if isinstance(run, Marker)]
    citations = Citations(report, check_style(report.style), order)
    cited = list(citations.by_claim.values())
    for blocks in sections:
        for runs in lines(blocks):
            citations.place(runs)
    _add_figures(report, sections, citations)

    has_introduction = bool(sections) and report.sections[0].role == "introduction"
    opening = [_set_apart(block, language) for block in sections.pop(0)] if has_introduction else []
    front = [
        *_notice("gaps", report.gaps, language, always=report.status == "partial"),
        *opening,
        *_notice("limits", report.limits, language),
        *_legend(cited, language),
    ]
    body = [block for blocks in sections for block in blocks]
    if not cited:
        body = _without_own_contents(body)
        linking.link_numbered_references(body)
    if citations.references:
        body.append(appendices.reference_list(citations.references, language))
        body.append(appendices.evidence(cited, language))
    if cited or report.run_id:
        body.append(appendices.about(report, cited))

    blocks = linking.gather_footnotes([*front, *_contents(body, language), *body], language)
    linking.name_headings(blocks)
    linking.drop_dead_links(blocks)
    question = one_line(report.question, 400)
    title = plain(parse_line(report.title)) or question or label("report", language)
    version = label("version", language).format(report.version) if report.version > 1 else ""
    return Document(
        report=report,
        title=title,
        question=""
        if question.rstrip("?？").casefold() == title.rstrip("?？").casefold()
        else question,
        dateline=" · ".join(filter(None, (long_date(report.date, language), version))),
        blocks=blocks,
        citations=cited,
        references=citations.references,
    )


def _section(section: Section) -> list[Block]:
    """A section's blocks, with its subheadings at the levels below its own."""
    blocks = parse(section.markdown)
    headings = [block for block in walk(blocks) if isinstance(block, Heading)]
    levels = sorted({heading.level for heading in headings})
    for heading in headings:
        heading.level = min(6, levels.index(heading.level) + (3 if section.heading else 2))
    return [Heading(2, parse_line(section.heading)), *blocks] if section.heading else blocks


def _citations_in(block: Block) -> list[Citation]:
    return [run for runs in lines([block]) for run in runs if isinstance(run, Citation)]


def _set_apart(block: Block, language: str) -> Block:
    if isinstance(block, Listing) and any(c.claim.key_finding for c in _citations_in(block)):
        return Inset("findings", [block], label("findings", language))
    return block


def _notice(
    kind: PartKind, entries: tuple[str, ...], language: str, always: bool = False
) -> list[Block]:
    items = [Item([Paragraph(parse_line(entry))]) for entry in entries]
    if not items and not always:
        return []
    return [Inset(kind, [Listing(items)] if items else [], label(kind, language))]


def _legend(cited: list[Citation], language: str) -> list[Block]:
    text = label("legend", language) if any(citation.supports for citation in cited) else ""
    if any(citation.claim.status == "analysis" for citation in cited):
        text += label("analysis_legend", language).format(ANALYSIS_MARK)
    return [Inset("legend", [Paragraph([Text(text.strip())], "note")])] if text else []


def _contents(body: list[Block], language: str) -> list[Block]:
    headings = []
    for block in body:
        first = block.blocks[0] if isinstance(block, Inset) and block.blocks else block
        if isinstance(first, Heading) and first.level <= 3:
            headings.append(first)
    main = [heading for heading in headings if heading.level == 2]
    if len(headings) > _MOST_CONTENTS and len(main) >= _FEWEST_CONTENTS:
        headings = main
    if len(headings) < _FEWEST_CONTENTS:
        return []
    return [Inset("contents", [Contents(headings)], label("contents", language))]


def _without_own_contents(body: list[Block]) -> list[Block]:
    """A typed list of the headings gives way to the one with links and page numbers."""

    def letters(runs: list[Inline]) -> str:
        return re.sub(r"[\W\d]", "", plain(runs)).casefold()

    headings = {letters(block.runs) for block in body if isinstance(block, Heading)}
    for index, block in enumerate(body[:-1]):
        if isinstance(block, Heading) and _CONTENTS.fullmatch(plain(block.runs)):
            entries = [letters(runs) in headings for runs in lines([body[index + 1]])]
            if isinstance(body[index + 1], Listing) and sum(entries) * 2 > len(entries):
                return body[:index] + body[index + 2 :]
    return body


def _add_figures(report: Report, sections: list[list[Block]], citations: Citations) -> None:
    language = report.language
    asked = {(chart.section, chart.table): index for index, chart in enumerate(report.charts)}
    count = 0
    for number, blocks in enumerate(sections):
        tables = [block for block in blocks if isinstance(block, Table)]
        for place, table in enumerate(tables):
            index = asked.get((number, place))
            if index is None or not (plot := plot_of(table, report.charts[index].kind)):
                continue
            count += 1
            title = plain(parse_line(report.charts[index].title)) or plot.measure
            title = label("figure", language).format(count) + title
            after = next(i for i, block in enumerate(blocks, 1) if block is table)
            blocks.insert(
                after, ChartBlock(index, title, plot, _credit(table, citations, language))
            )


def _credit(table: Table, citations: Citations, language: str) -> list[Inline]:
    rows = _citations_in(table)
    supports = tuple(support for row in rows for support in row.supports)
    first = {support.reference.number: support for support in reversed(supports)}
    credit: list[Inline] = []
    for _, support in sorted(first.items()):
        source = support.reference.source
        lead = label("sources" if len(first) > 1 else "source", language) + label("colon", language)
        name = one_line(source.publisher or source.title or source.file, 60)
        credit += [Text(("; " if credit else lead) + name + " "), *citations.labels((support,))]
    if any(row.claim.status == "unchecked" for row in rows):
        credit.append(Text((" " if credit else "") + label("unchecked_figures", language)))
    return credit
