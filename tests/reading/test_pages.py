import json

import pytest

from masthead.errors import NeedsScripts, Unreadable
from masthead.models.evidence import SearchHit
from masthead.reading.documents import read_document
from masthead.reading.web import html as reader
from masthead.reading.web.fetched import Fetched
from masthead.reading.web.pages import read_abstract, read_copy, read_page
from tests.reading.files import pdf, words

PROSE = "".join(f"The harbour handled {n} ships in that year, more than before. " for n in range(8))
BIBLIOGRAPHY = """<h2>References</h2><ol><li itemscope itemtype="https://schema.org/Article">
<span class="author" rel="author">Eve Other</span><meta itemprop="author" content="Eve Other">
<meta itemprop="datePublished" content="1999-01-02"><time datetime="1999-01-02">1999</time></ol>"""


def page(head="", body=f"<p>{PROSE}</p>"):
    html = f"""<html lang="en-GB"><head>{head}</head><body><nav><a href="/">Sign in</a></nav>
    <article>{body}</article><footer>© 2021 Example. All rights reserved.</footer></body></html>"""
    return read_page(Fetched("https://a.test/news/ships", "text/html", html.encode(), False))


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def about(source):
    return source.title, source.authors, source.publisher, source.published


def test_the_main_text_is_kept_under_its_headings_without_the_furniture():
    body = f"<h1>Ships</h1><p>{PROSE}</p><h2>Area</h2>"
    body += f"<p>{PROSE}It is 10<sup>6</sup>.<sup>[3]</sup></p>"
    found = page("<title>Ships | The Daily</title>", body)
    assert [(passage.locator, passage.text) for passage in found.passages] == [
        ("", PROSE.strip()),
        ("Area", f"Area\n\n{PROSE}It is 10⁶."),
    ]
    assert (found.source.title, found.source.language) == ("Ships", "en-GB")


def test_a_bibliography_and_a_copyright_line_give_no_metadata():
    cited = {"@type": "WebPage", "citation": {"@type": "Article", "author": "Eve Other"}}
    found = page(linked(cited), f"<p>{PROSE}</p>{BIBLIOGRAPHY}")
    assert about(found.source) == ("ships", (), "", None)


@pytest.mark.parametrize(
    "head",
    [
        """<meta name="citation_title" content="Tides"><meta name="citation_author" content="Ann">
        <meta name="citation_author" content="Bo"><meta name="citation_date" content="2024/5/9">
        <meta name="citation_journal_title" content="Sea">""",
        """<title>Tides - Sea</title><meta property="og:site_name" content="Sea">
        <meta name="Author" content="By Ann"><meta name="author" content="Bo">
        <meta name="PubDate" content="2024-05-09 10:00">""",
        linked(
            {
                "@graph": [
                    {"@type": "Person", "@id": "#a", "name": "Ann"},
                    {
                        "@type": "NewsArticle",
                        "headline": "Tides",
                        "author": [{"@id": "#a"}, "Bo", "https://social.test/bo"],
                        "publisher": {"name": "Sea"},
                        "datePublished": "2024-05-09T10:00:00Z",
                    },
                ]
            }
        ),
    ],
)
def test_the_pages_own_metadata_is_used(head):
    found = page(head, f"<p>{PROSE}</p>{BIBLIOGRAPHY}")
    assert about(found.source) == ("Tides", ("Ann", "Bo"), "Sea", "2024-05-09")


def test_every_passage_of_a_table_has_its_header_and_merged_cells():
    rows = "".join(
        f'<tr><td rowspan="2">Port {n}</td><td>{n}</td><td>1</td></tr><tr><td>7</td><td>2</td></tr>'
        for n in range(60)
    )
    head = '<tr><th rowspan="2">Name</th><th colspan="2">Ships</th><tr><th>In</th><th>Out</th>'
    found = page(body=f"<p>{PROSE}</p><table>{head}{rows}</table>")
    tables = [passage.text for passage in found.passages if "Port" in passage.text]
    assert len(tables) > 1
    assert all("Name | Ships In | Ships Out\n" in text for text in tables)
    assert "Port 59 | 7 | 2" in tables[-1]


@pytest.mark.parametrize(
    ("content_type", "meta"),
    [("text/html; charset=GBK", "utf-8"), ("text/html", "gb2312"), ("text/html", "")],
)
def test_a_legacy_encoding_is_read_as_a_browser_would(content_type, meta):
    text = "朱镕基在会上说，今年的港口吞吐量比去年增长了百分之四。"
    body = f'<meta charset="{meta}"><p>{text}</p>'.encode("gbk")
    assert read_page(Fetched("https://a.test/", content_type, body, False)).passages[0].text == text


def test_a_pdf_is_known_by_its_bytes():
    found = read_page(Fetched("https://a.test/q%203.pdf", "text/html", pdf(words("Rose.")), False))
    assert (found.source.kind, found.source.title) == ("web", "q 3.pdf")
    assert (found.passages[0].locator, found.passages[0].text) == ("page 1", "Rose.")


@pytest.mark.parametrize(
    ("content_type", "body"),
    [("text/plain", f"{PROSE}\nSales were 12"), ("text/html", f"<p>{PROSE}</p><p>Sales were 12")],
)
def test_a_page_that_was_cut_says_so_and_ends_in_no_half_figure(content_type, body):
    found = read_page(Fetched("https://a.test/", content_type, body.encode(), True))
    assert [passage.text for passage in found.passages] == [PROSE.strip()]
    assert "Only its first" in found.note


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"<div id=app></div><script>go()</script>", "running scripts"),
        (b"", "no text"),
        (b"<meta charset=utf-8>" + b"\xb0\xa1" * 99, "encoding"),
    ],
)
def test_a_page_with_nothing_to_read_is_refused(body, cause):
    with pytest.raises(Unreadable, match=cause):
        read_page(Fetched("https://a.test/", "text/html", body, False))


def test_an_abstract_is_a_source_with_the_indexs_metadata():
    hit = SearchHit(url="https://a.test/1", title="Tides", authors=("Ann",), published="2024")
    found = read_abstract(hit.but(abstract="Tides rose."))
    assert about(found.source) == ("Tides", ("Ann",), "", "2024")
    assert (found.passages[0].locator, found.passages[0].text) == ("abstract", "Tides rose.")
    with pytest.raises(Unreadable):
        read_abstract(hit.but(snippet="An engine's words."))


def test_a_page_of_too_many_elements_is_read_from_its_start(monkeypatch):
    monkeypatch.setattr(reader, "MAX_ELEMENTS", 30)
    found = page(body="".join(f"<p>Day {n}. {PROSE}</p>" for n in range(60)))
    assert found.passages[0].text.startswith("Day 0.")
    assert len(found.passages) < 30 and "first 30 elements" in found.note


def test_a_table_keeps_its_lists_and_its_links_but_a_menu_is_dropped():
    hours = "<tr><th>Day<th>Hours<tr><td>Monday<td><ul><li>9 to 12<li>14 to 18</ul>"
    links = "".join(
        f'<tr><td><a href="/r">{name} Upper Reservoir</a><td><a href="/o">{name} Water Company</a>'
        for name in ("Ashby", "Brent", "Colne", "Derwent", "Eden", "Frome")
    )
    menu = links.replace("Reservoir", "Menu")
    tables = (hours, f"<tr><th>Reservoir<th>Operator{links}", menu)
    found = page(body=f"<p>{PROSE}</p>" + "".join(f"<table>{rows}</table>" for rows in tables))
    text = "\n".join(passage.text for passage in found.passages)
    assert "Monday | 9 to 12 14 to 18" in text
    assert "Derwent Upper Reservoir | Derwent Water Company" in text
    assert "Menu" not in text and "Masthead" not in text


SCRIPT = '<script src="/app.js"></script>'
UNFILLED = [
    "<p>The turbine costs {{ item.price }} a year.</p>",
    '<p>The farm now makes <span id="output">0</span> MW.</p>',
    '<table><tr><th>Farm<th>MW<tr><td>Tern<td><b class="counter">0</b></table>',
]


@pytest.mark.parametrize(
    "body", [*UNFILLED, "<p>You need to enable JavaScript to run this app.</p>"]
)
def test_a_page_that_needs_scripts_is_refused_for_that_reason(body):
    with pytest.raises(NeedsScripts, match="scripts"):
        page(SCRIPT, body)


@pytest.mark.parametrize("body", UNFILLED)
def test_what_scripts_would_fill_in_is_left_out_of_a_page_with_other_text(body):
    real = f"<p>{PROSE * 3}</p><p>Write <code>{{{{ name }}}}</code> for <b>0</b> cost.</p>"
    saved = read_document("a.html", f"{SCRIPT}{real}{body}".encode())
    for found in (page(SCRIPT, real + body), saved):
        text = "\n".join(passage.text for passage in found.passages)
        assert "{{ name }} for 0 cost" in text and "scripts" in found.note
        assert not any(word in text for word in ("turbine", "makes", "Tern", "Masthead"))


def test_an_engines_copy_is_not_read_if_its_scripts_did_not_run_either():
    hit = SearchHit(url="https://a.test/", page_text=f"{PROSE}\nIt costs {{{{ item.price }}}}.")
    assert [passage.text for passage in read_copy(hit).passages] == [PROSE.strip()]
    with pytest.raises(NeedsScripts):
        read_copy(hit.but(page_text="Please enable JavaScript."))
