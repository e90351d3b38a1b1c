"""Text from a model or a source stays text."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from lxml import html
from markdown_it import MarkdownIt

from masthead.models.evidence import Passage, Source
from masthead.models.report import MemoryNote
from masthead.models.report_json import PlacedChart
from masthead.publishing.document.composing import compose
from masthead.publishing.formats import publish
from masthead.publishing.pdf import typesetting
from tests.publishing.reading import docx_part, page_of, sheet_of, text_of
from tests.publishing.samples import report_of


@pytest.fixture(scope="module")
def site():
    """A server's address, and the paths that were asked of it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture(scope="module")
def report(site, tmp_path_factory):
    private = tmp_path_factory.mktemp("private") / "notes.txt"
    private.write_text("kept private")
    text = (
        f"=1+1 <script>x()</script> <img src={site[0]}/a> ![chart]({site[0]}/b) "
        f"[notes]({private.as_uri()}) [go](javascript:x) </template> \x07 {{ \\input"
    )
    source = Source(
        id="s", title=text, url="javascript:x()", authors=(text,), publisher=text, retrieved_at=""
    )
    brief = "=1+1 <script>x()</script> <img src=/a>"  # No chart is drawn with a longer label.
    table = f"| {text} | {brief} |\n|-|-|\n| ⟦{brief} | 1¦p⟧ |\n| b | 2 |"
    return report_of(
        [(text, "introduction", f"⟦{text}¦p⟧\n\n{table}\n\n$\\text{{<b>增</b>}}$")],
        [Passage(id="p", source="s", text=f"{text}\na: {text}; b: 1; c: 2", locator=text)],
        [source],
        title=text,
        question=text,
        mark=text,
        reading=text,
        searches=(text,),
        limits=(text,),
        memories=(MemoryNote(id="m", tier="long", text=text),),
        charts=(PlacedChart(section=0, table=0, kind="bar", title=text),),
    )


def addresses(page):
    return {link for link in page.xpath("//a/@href") if not link.startswith(("#", "http:"))}


def test_in_html(report):
    page = page_of(report)
    assert page.xpath("//svg")
    assert len(page.xpath("//script")) == 1
    assert not page.xpath("//img | //b")
    assert not addresses(page)
    assert "<script>x()</script>" in page.xpath("string(//h1)")


def test_in_markdown_as_a_viewer_that_allows_html_shows_it(report):
    viewer = MarkdownIt("commonmark").enable("table")
    viewer.validateLink = lambda address: True
    page = html.fromstring(viewer.render(publish(report, "md").decode()))
    assert not page.xpath("//script | //img | //b")
    assert not addresses(page)
    assert "<script>x()</script>" in page.xpath("string(//h1)")


def test_in_pdf(report, site):
    pages = typesetting.lay_out(compose(report)).pages
    links = {target for page in pages for kind, target, *_ in page.links if kind != "internal"}
    assert all(link.startswith("http:") for link in links)
    assert "<script>x()</script>" in text_of(report, "pdf")
    assert site[1] == []


def test_in_docx(report):
    data = publish(report, "docx")
    outside = docx_part(data, "_rels/document.xml.rels").xpath("*[@TargetMode]")
    assert all(link.get("Type").endswith("/hyperlink") for link in outside)
    assert all(link.get("Target").startswith("http:") for link in outside)
    assert "<script>x()</script>" in text_of(report, "docx")


def test_in_a_spreadsheet(report):
    cells = [cell for row in sheet_of(publish(report, "xlsx")) for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}


def test_in_bibtex(report):
    entry = publish(report, "bib").decode()
    assert entry.count("{") == entry.count("}")
    assert "\\input" not in entry
