"""A Word file or rich text keeps its links on the way to an audit."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.checking.citations import parse_report
from masthead.errors import Unreadable
from masthead.reading.with_links import markdown_of

A, B = "https://a.example/one?x=1&y=2", "https://b.example/two"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{OFFICE}"'
)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def linked(text):
    return f'<w:hyperlink r:id="link">{run(text)}</w:hyperlink>'


def package(body, address, notes=""):
    link = (
        f'<Relationship Id="link" Type="{OFFICE}/hyperlink" TargetMode="External" '
        f'Target="{address.replace("&", "&amp;")}"/>'
    )
    to_notes = f'<Relationship Id="notes" Type="{OFFICE}/footnotes" Target="footnotes.xml"/>'
    parts = {
        "document.xml": f"<w:document {SPACES}><w:body>{body}</w:body></w:document>",
        "footnotes.xml": f"<w:footnotes {SPACES}>{notes}</w:footnotes>",
        "_rels/document.xml.rels": f"<Relationships>{link}{to_notes}</Relationships>",
        "_rels/footnotes.xml.rels": f"<Relationships>{link}</Relationships>",
    }
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(f"word/{name}", xml)
    return data.getvalue()


def word_file(sentence, address):
    return package(f"<w:p>{run(sentence)}{linked('[1]')}</w:p>", address)


def cited(name, data):
    return [(each.text, list(each.urls)) for each in parse_report(markdown_of(name, data))]


def test_word_links_in_the_text_in_fields_in_footnotes_and_in_tables():
    def mark(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    def row(*cells):
        return f"<w:tr>{''.join(f'<w:tc><w:p>{cell}</w:p></w:tc>' for cell in cells)}</w:tr>"

    code = f'<w:r><w:instrText> HYPERLINK "{B}" </w:instrText></w:r>'
    field = mark("begin") + code + mark("separate") + run("fell by half") + mark("end")
    raised = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
    body = (
        f"<w:p>{run('Sales ')}{linked('rose by 24%')}{run(' in 2024. Costs ')}{field}"
        f"<w:del>{run(' or not')}</w:del>{run('.')}</w:p>"
        f'<w:p>{run("Staff grew to 12.")}<w:r>{raised}<w:footnoteReference w:id="2"/></w:r></w:p>'
        f"<w:tbl>{row(run('Firm'), run('Boats'))}{row(run('Acme'), linked('30 boats'))}</w:tbl>"
    )
    note = f'<w:footnote w:id="2"><w:p>{run("See ")}{linked("the census")}</w:p></w:footnote>'
    assert cited("a.DOCX", package(body, A, note)) == [
        ("Sales rose by 24% in 2024.", [A]),
        ("Costs fell by half.", [B]),
        ("Staff grew to 12.", [A]),
        ("Acme | 30 boats", [A]),
    ]


def test_rich_text_links_in_sentences_lists_and_references():
    page = f"""<style>p {{ color: red }}</style><b><h1>A title of some length</h1>
        <p>Sales <a href="{A}"><i>rose</i> by
        24%</a> in 2024. Plans at &lt;US$5 are basic.<sup><a href="#n2">2</a></sup></p>
        <ul><li><p>Staff grew to 12 (<a href="{B}">source</a>).</p></li></ul></b>
        <h2>References</h2><ol><li>Nothing</li><li><a href="{B}">The census</a></li></ol>"""
    assert cited("pasted.html", page.encode()) == [
        ("Sales rose by 24% in 2024.", [A]),
        ("Plans at <US$5 are basic.", [B]),
        ("Staff grew to 12.", [B]),
    ]


def test_a_source_below_a_paragraph_is_for_all_its_lines():
    page = f'<p>Sales rose by half.<br>Costs fell by half.<br>Source: <a href="{B}">{B}</a></p>'
    assert [urls for _, urls in cited("a.html", page.encode())] == [[B], [B]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_text_is_read_in_the_encoding_that_it_was_saved_in(encoding):
    text = f"维纳湖畔青石镇的渡口在去年雇用了十二名工人，比前年多了三名。[来源]({B})"
    assert markdown_of("报告.txt", text.encode(encoding)).strip() == text


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.md"])
def test_what_cannot_be_read_is_refused_rather_than_checked_as_garbage(name):
    with pytest.raises(Unreadable):
        markdown_of(name, b"PK\3\4" + bytes(200))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["div", "p", "span", "b", "ul><li", "table><tr><td"]), max_size=6))
def test_a_link_outlasts_any_markup_around_it(tags):
    page = "".join(f"<{tag}>" for tag in tags) + f'Sales <a href="{B}">rose by half</a> in May.'
    assert cited("a.html", page.encode()) == [("Sales rose by half in May.", [B])]
