"""What stands before the body: the date of the evidence, the gaps, the limits and the legend."""

from masthead.models.report import Report, Skipped
from masthead.models.tree import Text
from masthead.publishing.document.citing import ABOUT, ANALYSIS_MARK
from masthead.publishing.elements import Block, Citation, Inset, Item, Listing, Paragraph, Reference
from masthead.publishing.labels import date_parts, label, long_date
from masthead.publishing.markdown.parsing import parse_line, safe_link
from masthead.text import one_line

_MOST_FILES_NAMED = _MOST_SEARCHES_SHOWN = 8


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


def notice(report: Report) -> list[Block]:
    """A report of copied sentences says so before anything else."""
    note = Paragraph([Text(label("extractive", report.language))], "note")
    return [Inset("notice", [note])] if report.extractive else []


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
    if tried := [one_line(search, 100) for search in report.searches]:
        shown = [*tried[:_MOST_SEARCHES_SHOWN], *["…"] * (len(tried) > _MOST_SEARCHES_SHOWN)]
        listed = label("semicolon", language).join(shown)
        notes.insert(0, label("searches", language) + label("colon", language) + listed)
    blocks = [*_listed(report.limits), *(Paragraph([Text(note)], "note") for note in notes)]
    if report.limits and (count := report.sources_read):
        lead = label("not_found" if count > 1 else "not_found_in_one", language)
        blocks.insert(0, Paragraph([Text(lead.format(count))]))
    return [Inset("limits", blocks, label("limits", language))] if blocks else []


def unread(skipped: Skipped, language: str) -> str:
    wording = label("partly_read" if skipped.partly else "not_read", language)
    return wording.format(name=one_line(skipped.name), reason=one_line(skipped.reason, 500))


def legend(report: Report, cited: list[Citation]) -> list[Block]:
    supports = [support for citation in cited for support in citation.supports]
    is_brief = report.edition == "brief"
    due = {
        "brief_legend" if is_brief else "legend": bool(supports),
        "brief_method": is_brief and bool(supports) and not report.extractive,
        "analysis_legend": any(citation.claim.status == "analysis" for citation in cited),
        "ocr_legend": any(support.passage.ocr for support in supports),
    }
    text = "".join(label(name, report.language) for name, is_due in due.items() if is_due)
    note = Paragraph([Text(text.format(ANALYSIS_MARK).strip())], "note", ABOUT if is_brief else "")
    return [Inset("legend", [note])] if text else []


def _listed(entries: tuple[str, ...]) -> list[Block]:
    items = [Item([Paragraph(parse_line(entry))]) for entry in entries]
    return [Listing(items)] if items else []
