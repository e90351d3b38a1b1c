"""What stands before the body: the date of the evidence, the gaps, the limits and the legend."""

from masthead.models.report import Coverage, Report, Skipped
from masthead.models.tree import Text
from masthead.publishing.document.citing import ABOUT, SYMBOLS
from masthead.publishing.edits.headings import unfounded_headings
from masthead.publishing.elements import Block, Citation, Inset, Item, Listing, Paragraph, Reference
from masthead.publishing.labels import date_parts, label, long_date
from masthead.publishing.markdown.parsing import parse_line, safe_link
from masthead.text import one_line

_MOST_FILES_NAMED = 8


def as_of(report: Report, references: list[Reference]) -> str:
    """The day on which the research was done, and how recent its sources are."""
    language, sources = report.language, [reference.source for reference in references]
    day = report.date or max((source.retrieved_at for source in sources), default="")
    if not date_parts(day):
        return ""
    parts = [label("as_of", language).format(long_date(day, language))]
    published = [source.published or "" for source in sources if date_parts(source.published)]
    if published:
        parts.append(label("newest", language).format(long_date(max(published), language)))
    return " · ".join(parts)


def front_matter(report: Report) -> list[Block]:
    colon, day = label("colon", report.language), long_date(report.date, report.language)
    lines: list[Block] = [
        Paragraph([Text(line.name + colon, bold=True), Text(line.value or day * line.is_date)])
        for line in report.front_matter
    ]
    return [Inset("front", lines)] if lines else []


def notice(report: Report) -> list[Block]:
    """A report of copied sentences says so before anything else, as does a doubtful heading."""
    notes = [label("extractive", report.language)] * report.extractive
    notes += unfounded_headings(report).values()
    return [Inset("notice", [Paragraph([Text(note)], "note") for note in notes])] if notes else []


def gaps(report: Report) -> list[Block]:
    if not report.gaps and report.status != "partial":
        return []
    return [Inset("gaps", _listed(report.gaps), label("gaps", report.language))]


def limits(report: Report) -> list[Block]:
    """What was not found, and the user's files that were not read. Pages are listed at the end."""
    language = report.language
    files = [skipped for skipped in report.skipped if not safe_link(skipped.name)]
    notes = [unread(skipped, language) for skipped in files[:_MOST_FILES_NAMED]]
    if more := len(files) - len(notes):
        notes.append(label("more_files", language).format(more))
    if report.reader_failures:
        notes.append(label("reader_failed", language).format(report.reader_failures))
    blocks = [*_listed(report.limits), *(Paragraph([Text(note)], "note") for note in notes)]
    if report.limits and (lead := _where_it_was_sought(report)):
        blocks.insert(0, Paragraph([Text(lead)]))
    return [Inset("limits", blocks, label("limits", language))] if blocks else []


def coverage(report: Report) -> str:
    if not (read := report.coverage) or not read.sources:
        return ""
    wording = label("coverage_figures", report.language)
    return wording.format(share=_percent(read), read=read.sources_read, sources=read.sources)


def _where_it_was_sought(report: Report) -> str:
    """A report says "not found" only of text that a model was shown with that question."""
    read, count, language = report.coverage, report.sources_read, report.language
    if not report.limits_read_for:
        return label("not_seen", language)
    if read and read.share_read < 1:
        return label("not_found_in_part", language).format(share=_percent(read))
    name = "not_found" if count > 1 else "not_found_in_one"
    return label(name, language).format(count) if count else ""


def _percent(read: Coverage) -> str:
    return f"{int(read.share_read * 100)}%" if read.share_read >= 0.01 else "<1%"


def unread(skipped: Skipped, language: str) -> str:
    wording = label("partly_read" if skipped.partly else "not_read", language)
    return wording.format(name=one_line(skipped.name), reason=one_line(skipped.reason, 500))


def legend(report: Report, cited: list[Citation]) -> list[Block]:
    supports = [support for citation in cited for support in citation.supports]
    is_brief, is_memo = report.edition == "brief", report.shape == "memo"
    is_written = bool(supports) and not report.extractive
    statuses = {citation.claim.status for citation in cited}
    due = {
        "legend": report.prints_evidence and bool(supports),
        "brief_legend": is_brief and not is_memo and bool(supports),
        "brief_method": is_brief and not is_memo and is_written,
        "memo_legend": is_memo and is_written,
        **{f"{status}_legend": status in statuses for status in SYMBOLS},
        "ocr_legend": any(support.passage.ocr for support in supports),
    }
    text = "".join(explained(name, report.language) for name, is_due in due.items() if is_due)
    note = Paragraph([Text(text.strip())], "note", "" if report.prints_evidence else ABOUT)
    return [Inset("legend", [note])] if text else []


def explained(legend: str, language: str) -> str:
    """One sentence of the legend, with the symbol that it explains."""
    return label(legend, language).format(SYMBOLS.get(legend.removesuffix("_legend")))


def _listed(entries: tuple[str, ...]) -> list[Block]:
    items = [Item([Paragraph(parse_line(entry))]) for entry in entries]
    return [Listing(items)] if items else []
