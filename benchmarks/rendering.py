"""How fast reports are published, and whether other people's Markdown survives it."""

import html
import io
import re
import resource
import statistics
import time
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from pathlib import Path
from typing import Any

import pypdfium2
from markdown_it import MarkdownIt

from benchmarks import data
from masthead.models.claims import Claim, Span
from masthead.models.evidence import Passage, Source
from masthead.models.report import Format, Report
from masthead.models.report_json import PlacedChart, ReportJson, SectionText
from masthead.publishing.document.composing import compose
from masthead.publishing.formats import publish, warm
from masthead.publishing.labels import label
from masthead.publishing.loading.files import load_report
from masthead.publishing.loading.folding import Folder
from masthead.publishing.pdf import typesetting
from masthead.sentences import split_sentences
from masthead.text import CJK, count_words

CORPORA = {"en": "web_wiki_en", "zh-Hant": "web_wiki_zh"}
# How many words make about 15 pages, and ten times that.
WORDS = {"en": (4000, 44_400), "zh-Hant": (4850, 51_500)}
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_serial = count()


def sample(documents: list[dict[str, Any]], words: int, language: str) -> Report:
    """A report of real sentences, each citing the passage that it was taken from."""
    claims: list[Claim] = []
    passages: dict[str, Passage] = {}
    sources: dict[str, Source] = {}
    sections: list[SectionText] = []
    supply = _sentences(documents)
    space = " " if language == "en" else ""

    def claim(text: str = "", **details: Any) -> str:
        source, passage, sentence = next(supply)
        sources[source.id], passages[passage.id] = source, passage
        name = f"c{len(claims) + 1}"
        start = passage.text.index(sentence)
        claims.append(
            Claim(
                id=name,
                section=len(sections),
                text=text or sentence,
                passages=(passage.id,),
                quote=sentence,
                spans=(Span(passage=passage.id, start=start, end=start + len(sentence)),),
                status="supported",
                independent_sources=1,
                **details,
            )
        )
        return f"{text or sentence}[^{name}]"

    def paragraph() -> str:
        return space.join(claim() for _ in range(4))

    findings = paragraph() + "\n" + "".join(f"\n- {claim(key_finding=True)}" for _ in range(3))
    sections.append(
        SectionText(heading=label("introduction", language), role="introduction", markdown=findings)
    )
    charts = []
    while (left := words - sum(count_words(each.text) for each in claims)) > 50:
        blocks, start = [paragraph()], len(claims)
        if len(sections) % 3 == 1:
            rows = (f"| {claim(f'{2019 + n} | {40 + n * n * 7}')} |\n" for n in range(5))
            blocks.append(f"| Year | Units |\n|---|---|\n{''.join(rows)}")
            charts.append(PlacedChart(section=len(sections), table=0, kind="line", title="Units"))
        while sum(count_words(each.text) for each in claims[start:]) < min(500, left - 150):
            blocks.append(paragraph())
        heading = list(sources.values())[-1].title
        sections.append(SectionText(heading=heading, role="body", markdown="\n\n".join(blocks)))
    flat = ReportJson(
        title=documents[0]["title"],
        language=language,
        date="2026-01-15",
        sections=tuple(sections),
        claims=tuple(claims),
        passages=tuple(passages.values()),
        sources=tuple(sources.values()),
        charts=tuple(charts),
    )
    return Folder(claims).report(flat)


def _sentences(documents: list[dict[str, Any]]) -> Iterator[tuple[Source, Passage, str]]:
    """Two or three sentences from each passage, and four passages from each source."""
    for number, document in enumerate(cycle(documents)):
        source = Source(
            id=f"s{number}",
            title=document["title"],
            url=document["url"],
            publisher="Wikipedia",
            retrieved_at="2026-01-15T09:00:00Z",
        )
        sentences = split_sentences(re.sub(r"[*_`\[\]|$<\\]|\s+", " ", document["text"]))
        sentences = [each for each in sentences if 10 <= count_words(each) <= 36]
        for place in range(min(4, len(sentences) // 5)):
            five = sentences[place * 5 : place * 5 + 5]
            passage = Passage(id=f"p{number}-{place}", source=source.id, text=" ".join(five))
            for sentence in five[place % 2 :: 2]:
                yield source, passage, sentence


def timed(report: Report, formats: tuple[Format, ...], runs: int) -> tuple[float, float, int]:
    """Median wall and CPU seconds for the formats at once, and the PDF's pages."""
    walls, cpus = [], []
    for _ in range(runs):
        # Another id, so that the tree is built afresh.
        fresh = report.but(run_id=f"run-{next(_serial)}")
        wall, cpu = time.perf_counter(), time.process_time()
        with ThreadPoolExecutor() as pool:
            files = list(pool.map(publish, [fresh] * len(formats), formats))
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return statistics.median(walls), statistics.median(cpus), len(pypdfium2.PdfDocument(files[0]))


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", text).lower()))


def _without_tags(markup: str, breaks: str) -> str:
    spaced = re.sub(breaks, " ", markup)
    return html.unescape(re.sub(r"<[^>]*>", "", spaced))


def _html_text(page: bytes) -> str:
    body = page.decode().partition("<body>")[2] or page.decode()
    return _without_tags(body, r"<(?:p|li|t[dh]|br|h\d|pre|a)\b[^>]*>")


def _docx_text(file: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(file)) as package:
        xml = b"".join(package.read(f"word/{name}.xml") for name in ("document", "footnotes"))
    return _without_tags(xml.decode(), r"</w:p>|<w:br/>|<w:tab/>")


def _pdf_text(file: bytes) -> str:
    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file))
    return " ".join(pages)


def faults(report: Report) -> tuple[int, int]:
    """How many characters have no glyph in the PDF, and how many stand outside its margins."""
    pages = typesetting.lay_out(compose(report))
    file = pages.write_pdf()
    outside = 0
    for page in pypdfium2.PdfDocument(file):
        text, (width, height) = page.get_textpage(), page.get_size()
        for left, bottom, right, top in map(text.get_charbox, range(text.count_chars())):
            outside += right > left and (
                left < 55 or right > width - 55 or bottom < 15 or top > height - 15
            )
    return sum(len(font.missing) for font in pages.fonts.values()), outside


def survival(files: list[Path]) -> dict[str, Any]:
    """The least share of a report's words in each format, against an independent reading of it."""
    readers: dict[Format, Callable[[bytes], str]] = {
        "pdf": _pdf_text,
        "docx": _docx_text,
        "html": _html_text,
    }
    least = dict.fromkeys(readers, 1.0)
    missing = outside = 0
    for file in files:
        # Formulas are drawn, so their TeX is not text that should be found.
        source = re.sub(
            r"\\\(.*?\\\)|\\\[[^\]]*\\\]|\$[^$\n]*\\[^$\n]*\$", " ", file.read_text("utf-8")
        )
        wanted = _words(_html_text(MarkdownIt("js-default").render(source).encode()))
        report = load_report(file)
        for format, read in readers.items():
            found = _words(read(publish(report, format)))
            least[format] = min(least[format], (wanted & found).total() / wanted.total())
        glyphs, characters = faults(report)
        missing, outside = missing + glyphs, outside + characters
    shares = {f"least_words_{format}": round(share, 4) for format, share in least.items()}
    return {"reports": len(files), **shares, "missing_glyphs": missing, "off_page": outside}


def main() -> None:
    options = data.parser(__doc__)
    options.add_argument("--only", choices=("speed", "reports"))
    arguments = options.parse_args()
    summary: dict[str, Any] = {}
    rows: list[tuple[object, ...]] = []
    if arguments.only != "reports":
        corpora = {k: data.rows(arguments.data / v / "docs.jsonl.gz") for k, v in CORPORA.items()}
        cases: list[tuple[str, tuple[Format, ...], int]] = [
            ("typical", ("pdf", "docx", "md"), 5),
            ("short", ("pdf",), 5),
            ("long", ("pdf",), 1),
        ]
        for place, (name, formats, runs) in enumerate(cases):
            for language, documents in corpora.items():
                warm(language)
                words = (2200, *WORDS[language])[place]
                report = sample(documents, words, language)
                wall, cpu, pages = timed(report, formats, runs)
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
                size = f"{language}, {words} words, {len(report.claims)} claims, {pages} pages"
                rows.append(
                    (f"{'+'.join(formats)}: {size}", f"{wall:.2f} s, {cpu:.2f} s CPU, {peak} MB")
                )
                summary[f"{name}_{language[:2]}"] = {
                    "pages": pages,
                    "seconds": round(wall, 2),
                    "cpu_seconds": round(cpu, 2),
                    "peak_mb": peak,
                }
    if arguments.only != "speed":
        files = sorted((arguments.data / "reports" / "md").glob("*.md"))
        if not files:
            raise SystemExit(f"{arguments.data} has no reports/md. Name the folder with --data.")
        figures = survival(files)
        rows += figures.items()
        summary |= figures
    data.show(("Measure", "Result"), rows, summary)


if __name__ == "__main__":
    main()
