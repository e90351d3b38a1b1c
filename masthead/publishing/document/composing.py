"""Composes a report's pages from its tree: the opening, the sections and the appendices."""

import re

from masthead.models.brief import MAX_MARK_CHARACTERS
from masthead.models.report import Report
from masthead.models.tree import Marker, Role, Text
from masthead.publishing.document import appendices, captions, linking, opening, tables
from masthead.publishing.document.citing import Citations, citations_in
from masthead.publishing.elements import (
    Block,
    Contents,
    Document,
    Heading,
    Inline,
    Inset,
    Listing,
    Paragraph,
    Table,
    lines,
    plain,
    walk,
)
from masthead.publishing.labels import label
from masthead.publishing.markdown.parsing import parse_line
from masthead.publishing.preflight import check_style
from masthead.publishing.unfolding import unfold
from masthead.text import one_line

# The brief edition prints the first of these that the report has.
_SUMMARIES: tuple[Role, ...] = ("introduction", "conclusion")
_FEWEST_CONTENTS = 3
_MOST_CONTENTS = 24  # With more entries than this, subheadings are left out.
_FINDINGS = re.compile(
    r"(?:(?:the )?(?:key|main) findings(?: are)?"
    r"|(?:主要|[关關][键鍵]|核心)[发發][现現](?:如下)?)[:：.。]?",
    re.IGNORECASE,
)
_CONTENTS = re.compile(r"(table of )?contents|目\s*[录錄]", re.IGNORECASE)


def compose(report: Report, *, cites_each_row: bool = False, on_screen: bool = False) -> Document:
    """With `cites_each_row`, a table's rows keep even the citations that they all share.

    `on_screen` is for the web app, which shows the contents and the evidence in its own way.
    """
    language, is_brief = report.language, report.edition == "brief"
    sections, has_introduction = _printed(report)
    marked = (run for blocks in sections for runs in lines(blocks) for run in runs)
    order = [run.label for run in marked if isinstance(run, Marker)]
    citations = Citations(report, check_style(report.style), order)
    cited = list(citations.by_claim.values())
    for blocks in sections:
        for runs in lines(blocks):
            citations.place(runs)
    captions.caption_tables(report, sections, is_ours=bool(cited))
    captions.add_charts(sections, citations, language)

    is_assuming = any(citation.claim.status == "assumed" for citation in cited)
    assumptions = [appendices.assumptions(report, sections)] if is_assuming else []
    for block in walk(block for blocks in sections for block in blocks):
        if isinstance(block, Table) and not cites_each_row:
            tables.share_citations(block, language)

    # The answer comes first. Without an introduction, the body is the answer.
    answer = _with_findings(sections.pop(0), language) if has_introduction else []
    advice = [block for blocks in sections for block in blocks] if is_brief and answer else []
    limits, legend = opening.limits(report), opening.legend(report, cited)
    is_plain = report.shape == "memo" or report.own_outline  # Nothing stands before its sections.
    front = [*opening.front_matter(report), *opening.notice(report), *answer, *advice]
    front += [*opening.gaps(report), *(limits if answer else ()), *(() if is_plain else legend)]
    body = [] if advice else [block for blocks in sections for block in blocks]
    if not cited:
        body = _without_own_contents(body)
        linking.link_numbered_references(body)
    body += [*(() if answer else limits), *assumptions]
    if citations.references:
        leading = [] if report.prints_evidence else cited
        body.append(appendices.reference_list(citations.references, language, leading))
    body += legend if is_plain else ()
    if citations.references and report.prints_evidence and not on_screen:
        body.append(appendices.evidence(cited, language))
    if (cited or report.run_id) and report.prints_evidence and not on_screen:
        body.append(appendices.about(report, cited))

    contents = [] if is_plain or on_screen else _contents(body, language)
    blocks = linking.gather_footnotes([*front, *contents, *body], language)
    linking.name_headings(blocks)
    if not on_screen:
        linking.drop_dead_links(blocks)
    question = one_line(report.question, 400)
    title = plain(parse_line(report.title)) or question or label("report", language)
    version = label("version", language).format(report.version) if report.version > 1 else ""
    return Document(
        report=report,
        title=title,
        reading=report.reading and label("read_as", language).format(one_line(report.reading, 600)),
        kicker=_kicker(report),
        dateline=" · ".join(filter(None, (opening.as_of(report, citations.references), version))),
        mark=one_line(report.mark, MAX_MARK_CHARACTERS),
        blocks=blocks,
        citations=cited,
        references=citations.references,
    )


def _kicker(report: Report) -> str:
    if report.own_outline and report.shape != "memo":  # The user says what kind of paper it is.
        return label("brief", report.language) if report.edition == "brief" else ""
    is_brief = report.edition == "brief" and report.shape != "memo"
    return label("brief" if is_brief else report.shape, report.language)


def _printed(report: Report) -> tuple[list[list[Block]], bool]:
    """The sections that this edition prints, and whether the first of them gives the answer."""
    unfolded, roles = unfold(report.sections), [section.role for section in report.sections]
    summary = next((roles.index(role) for role in _SUMMARIES if role in roles), None)
    kept = [index for index, section in enumerate(report.sections) if section.in_brief]
    if report.edition == "brief" and (kept or summary is not None):
        answer = [] if summary is None else [_section("", unfolded[summary])]
        advice = (_section(report.sections[index].heading, unfolded[index]) for index in kept)
        return [*answer, *advice], bool(answer)
    sections = [_section(s.heading, b) for s, b in zip(report.sections, unfolded, strict=True)]
    written = {section.heading for section in report.sections}
    for missing in reversed([each for each in report.unwritten if each.heading not in written]):
        note = Paragraph([Text(label("unwritten", report.language))], "note")
        sections.insert(missing.before, [Inset("unwritten", _section(missing.heading, [note]))])
    return sections, roles[:1] == ["introduction"]


def _section(title: str, blocks: list[Block]) -> list[Block]:
    """A section's heading and blocks, with its subheadings at the levels below its own."""
    headings = [block for block in walk(blocks) if isinstance(block, Heading)]
    headings = [heading for heading in headings if not captions.written_caption(heading)]
    levels = sorted({heading.level for heading in headings})
    for heading in headings:
        heading.level = min(6, levels.index(heading.level) + (3 if title else 2))
    return [Heading(2, parse_line(title)), *blocks] if title else blocks


def _with_findings(blocks: list[Block], language: str) -> list[Block]:
    """The key findings in a box, whose title takes the place of the writer's own."""
    boxed: list[Block] = []
    for block in blocks:
        if isinstance(block, Listing) and any(c.claim.key_finding for c in citations_in(block)):
            before = boxed[-1] if boxed[1:] else None
            if isinstance(before, Paragraph | Heading) and _FINDINGS.fullmatch(plain(before.runs)):
                boxed.pop()
            block = Inset("findings", [block], label("findings", language))
        boxed.append(block)
    return boxed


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
    """Drops an author's own list of contents, since ours has links and page numbers."""

    def letters(runs: list[Inline]) -> str:
        return re.sub(r"[\W\d]", "", plain(runs)).casefold()

    headings = {letters(block.runs) for block in body if isinstance(block, Heading)}
    for index, block in enumerate(body[:-1]):
        if isinstance(block, Heading) and _CONTENTS.fullmatch(plain(block.runs)):
            entries = [letters(runs) in headings for runs in lines([body[index + 1]])]
            if isinstance(body[index + 1], Listing) and sum(entries) * 2 > len(entries):
                return body[:index] + body[index + 2 :]
    return body
