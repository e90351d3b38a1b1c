"""Reads what `masthead render` is given: a report.json, our own edited Markdown, or anybody's."""

import json
import re
from pathlib import Path

from pydantic import ValidationError

from masthead.errors import InputError
from masthead.models import tree
from masthead.models.report import Report
from masthead.models.report_json import ReportJson, SectionText
from masthead.models.shapes import FrontLine
from masthead.models.tree import Marker, Text
from masthead.publishing.document.captions import written_caption
from masthead.publishing.document.citing import EVIDENCE_LINK
from masthead.publishing.elements import Block, Code, Heading, Listing, Table, lines, plain, walk
from masthead.publishing.formats import publish
from masthead.publishing.labels import long_date
from masthead.publishing.loading.edits import Reconciler
from masthead.publishing.loading.folding import Folder
from masthead.publishing.loading.strays import strays, with_own_captions
from masthead.publishing.markdown.fences import FENCE, stretches
from masthead.publishing.markdown.parsing import parse, parse_line
from masthead.publishing.markdown.syntax import MAX_NESTING, PARSER
from masthead.publishing.markdown.writing import write_line
from masthead.publishing.preflight import check_style
from masthead.text import CJK, clean, count_words, one_line
from masthead.text_files import read_text

MAX_MEGABYTES = {"json": 50, "md": 2}

_ANCHOR = re.compile(r'<a id="(?:e|ref)-[\w-]+"></a>')
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:[\w-]+:.*\n)(?:[\w \t-].*\n){0,200}?)---[ \t]*\n")
# Some keyboards type this space just after a "#". Markdown would then see no heading.
_NO_BREAK_AFTER_A_MARK = re.compile(r"^([ >]*(?:#{1,6}|[-*+]|\d{1,9}[.)]))\xa0", re.MULTILINE)
_ISO_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([T ].*)?)?)?")
_FRONT_LINE = re.compile(r"([^:：]{1,40})[:：](.*)")
_CHART = "masthead-chart"


def load_report(path: Path) -> Report:
    return load_with_strays(path)[0]


def load_with_strays(path: Path) -> tuple[Report, tuple[str, ...]]:
    """The report, and the lines of an edited report.md whose words have no place in it."""
    if path.suffix.lower() == ".json":
        flat = _from_json(_read(path, "json"), path)
        return (Reconciler(flat) if flat.claims else Folder()).report(flat), ()
    text = read_markdown(path)
    is_ours = FENCE.search(text) or EVIDENCE_LINK.search(text)
    beside = [
        file
        for file in (path.with_suffix(".json"), path.with_name("report.json"))
        if file.is_file()
    ]
    if not (is_ours and beside):
        return _from_any_markdown(text, path), ()
    original = _from_json(_read(beside[0], "json"), beside[0])
    printed = publish(Folder(original.claims).report(original), "md", None).decode()
    text = with_own_captions(text, printed)
    report = from_our_markdown(text, original)
    return report, strays(text, printed, report)


def read_markdown(path: Path) -> str:
    return checked_markdown(_read(path, "md"), path)


def checked_markdown(text: str, name: Path | str) -> str:
    """With plain line ends, and with nothing in it that the parser cannot take."""
    if len(text) > MAX_MEGABYTES["md"] * 1_000_000:
        raise InputError(f"{name} is over {MAX_MEGABYTES['md']} MB. Is it the right file?")
    text = clean(_as_text(text.removeprefix("\ufeff"), name))
    text = _NO_BREAK_AFTER_A_MARK.sub(r"\1 ", text)
    _check_nesting(text, name)
    return text


def _read(path: Path, kind: str) -> str:
    return _as_text(read_text(path, MAX_MEGABYTES[kind] * 1_000_000), path)


def _as_text(text: str, name: Path | str) -> str:
    if "\0" in text:
        raise InputError(f"{name} holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return re.sub(r"\r\n?", "\n", text)


def _from_json(text: str, path: Path) -> ReportJson:
    try:
        data = json.loads(text)
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > 1:
            raise InputError(f"{path} was written by a newer Masthead. Upgrade to render it.")
        report = ReportJson.model_validate(data)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, e['loc'])) or 'the file'}: {e['msg']}" for e in error.errors()
        ]
        raise InputError(f"{path} is not a Masthead report. {'; '.join(faults[:3])}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {one_line(str(error))}.") from error
    passages, sources = {p.id for p in report.passages}, {s.id for s in report.sources}
    missing = [
        f"claim {c.id} cites passage {p}"
        for c in report.claims
        for p in c.passages
        if p not in passages
    ]
    missing += [
        f"passage {p.id} is from source {p.source}"
        for p in report.passages
        if p.source not in sources
    ]
    if missing:
        raise InputError(f"In {path}, {one_line(missing[0])}, which is not in the file.")
    if report.date and not _ISO_DATE.fullmatch(report.date):
        raise InputError(f"In {path}, write the date {report.date!r} as YYYY-MM-DD.")
    for section in report.sections:
        _check_nesting(section.markdown, path)
    return report.but(style=check_style(report.style))


def _check_nesting(markdown: str, path: Path | str) -> None:
    for token in PARSER.parse(markdown):
        if token.level > MAX_NESTING:
            raise InputError(f"{path} nests lists or quotations more than {MAX_NESTING // 2} deep.")


def _from_any_markdown(text: str, path: Path) -> Report:
    """One section without a heading of its own, so that the author's structure is kept."""
    text = _ANCHOR.sub("", "\n".join(part for name, part in stretches(text) if name != "contents"))
    title = ""
    if matter := _FRONT_MATTER.match(text):
        text = text[matter.end() :]
        if named := re.search(r"^title:(.*)", matter[1], re.MULTILINE):
            title = named[1].strip(" \t'\"")
    tokens = PARSER.parse(text)
    headings = [
        (t, tokens[i + 1]) for i, t in enumerate(tokens) if t.type == "heading_open" and not t.level
    ]
    if headings and (span := headings[0][0].map):
        (first, content), rest = headings[0], [opening.tag for opening, _ in headings[1:]]
        stands_alone = all(tag > first.tag for tag in rest) and (first.tag == "h1" or not span[0])
        if (stands_alone or (first.tag == "h1" and not span[0])) and title in ("", content.content):
            source = text.split("\n")
            title, text = content.content, "\n".join(source[: span[0]] + source[span[1] :])
    return Report(
        title=title or write_line([Text(path.stem)]),
        language=_language(title + text),
        sections=(tree.Section(heading="", role="body", blocks=Folder().blocks(parse(text))),),
    )


def _language(text: str) -> str:
    """A guess that is good enough to choose the labels and the form of Han characters."""
    prose = re.sub(r"https?://\S+", "", text)
    wide = "".join(re.findall(f"[{CJK}]", prose))
    if count_words(wide) * 3 <= count_words(prose):
        return "en"
    for language, letters in (("ja", "[\u3040-\u30ff]"), ("ko", "[\uac00-\ud7af]")):
        if len(re.findall(letters, wide)) * 5 > len(wide):
            return language
    simplified, traditional = (len(wide.encode(code, "ignore")) for code in ("gb2312", "big5"))
    return "zh-Hant" if traditional > simplified else "zh-Hans"


def from_our_markdown(text: str, original: ReportJson) -> Report:
    parts = list(stretches(text))
    generated = dict(parts)
    # A chart leaves a placeholder, which says which table it belongs to.
    kept = (
        f"```{_CHART}\n{name}\n```" if name.startswith("chart-") else "" if name else part
        for name, part in parts
    )
    blocks = parse("\n".join(kept))
    for runs in lines(blocks):
        runs[:] = [
            Marker(run.link[1:])
            if isinstance(run, Text) and EVIDENCE_LINK.fullmatch(run.link)
            else run
            for run in runs
        ]
    title = original.title
    if blocks and isinstance(first := blocks[0], Heading) and first.level == 1:
        title, blocks = write_line(first.runs), blocks[1:]
    groups: list[tuple[str, list[Block]]] = []
    for block in blocks:
        if isinstance(block, Heading) and block.level <= 2:
            groups.append((write_line(block.runs), []))
        else:
            groups = groups or [("", [])]
            groups[-1][1].append(block)

    reconciler, sections = Reconciler(original), []
    for index, (heading, content) in enumerate(groups):
        folded = reconciler.blocks(map(_caption_as_heading, _with_charts(content, original)))
        ids = [each.id for block in tree.walk(folded) for each, _, _ in tree.statements_of(block)]
        was = _section_it_was(heading, ids, index, original)
        sections.append(
            tree.Section(heading=heading, role=was.role, in_brief=was.in_brief, blocks=folded)
        )
    edited = {
        "title": title,
        "front_matter": _front_matter(generated.get("front", ""), original),
        "limits": _entries(generated.get("limits", "")),
        "gaps": _entries(generated.get("gaps", "")),
    }
    return Report(**original.facts | edited, sections=tuple(sections))


def _caption_as_heading(block: Block) -> Block:
    """A table's bold title becomes a heading, so that it is not taken for a sentence."""
    title = written_caption(block)
    return Heading(3, [Text(f"Table: {title}")]) if title else block


def _with_charts(blocks: list[Block], original: ReportJson) -> list[Block]:
    """Takes out the charts' placeholders, and gives each chart to the table before it."""
    known = {f"chart-{index}": (index, chart) for index, chart in enumerate(original.charts)}
    kept: list[Block] = []
    for block in blocks:
        if not isinstance(block, Code) or block.language != _CHART:
            kept.append(block)
        elif kept and isinstance(kept[-1], Table):
            kept[-1].chart = known.get(block.text)
    return kept


def _section_it_was(
    heading: str, claims: list[str], index: int, original: ReportJson
) -> SectionText:
    """The section with this heading or, if it was renamed, the one that had its claims."""
    homes = {claim.id: claim.section for claim in original.claims}
    home = next((homes[claim] for claim in claims if claim in homes), index and -1)
    named = (
        s for s in original.sections if plain(parse_line(s.heading)) == plain(parse_line(heading))
    )
    section = next(named, None) or dict(enumerate(original.sections)).get(home)
    return section or SectionText(heading=heading, role="body", markdown="")


def _front_matter(markdown: str, original: ReportJson) -> tuple[FrontLine, ...]:
    """A date that was left to follow the report's own still does, unless it has been changed."""
    day = long_date(original.date, original.language)
    texts = (line for runs in lines(parse(markdown)) for line in plain(runs).splitlines())
    found = [
        FrontLine(name=named[1].strip(), value=one_line(named[2], 500))
        for text in texts
        if (named := _FRONT_LINE.fullmatch(text.strip()))
    ]
    return tuple(
        line.but(value="")
        if line.value == day and line.but(value="") in original.front_matter
        else line
        for line in found
    )


def _entries(markdown: str) -> tuple[str, ...]:
    listings = (block for block in walk(parse(markdown)) if isinstance(block, Listing))
    return tuple(write_line(runs) for listing in list(listings)[:1] for runs in lines([listing]))
