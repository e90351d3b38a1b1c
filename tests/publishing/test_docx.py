import io
import zipfile

import docx
import pytest
from docx.shared import Pt

from masthead.errors import InputError
from masthead.publishing.formats import publish
from masthead.publishing.preflight import check_template
from tests.publishing.reading import docx_part, find, paragraphs, sheet_of
from tests.publishing.samples import CHINESE, ENGLISH, report_of


@pytest.fixture(scope="module")
def data():
    return publish(ENGLISH, "docx")


def saved(file):
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def styled(data, name):
    return [p.text for p in docx.Document(io.BytesIO(data)).paragraphs if p.style.name == name]


def test_headings_lists_and_tables_are_words_own(data):
    root = docx_part(data, "document.xml")
    assert styled(data, "Title") == [ENGLISH.title]
    assert styled(data, "Heading 1")[:4] == [section.heading for section in ENGLISH.sections]
    assert paragraphs(root, "//w:p[w:pPr/w:numPr]")[0].startswith("Sales grew by 24%")
    assert paragraphs(root, "(//w:tr[w:trPr/w:tblHeader])[1]//w:p") == [
        "Year",
        "Units sold",
        "",
    ]


def test_the_contents_field_is_filled_with_links_to_the_headings(data):
    root = docx_part(data, "document.xml")
    assert find(root, "string(//w:sdt//w:instrText)").split()[0] == "TOC"
    links = find(root, "//w:sdt//w:hyperlink")
    assert len(links) == 7
    for link in links:
        heading = f"//w:p[w:bookmarkStart/@w:name='{find(link, '@w:anchor')[0]}']"
        assert paragraphs(root, heading) == paragraphs(link, ".")


def test_each_citation_is_a_footnote_that_quotes_and_links_its_source(data):
    marks = find(docx_part(data, "document.xml"), "//w:footnoteReference/@w:id")
    notes = docx_part(data, "footnotes.xml")
    assert len(marks) == sum(bool(claim.passages) for claim in ENGLISH.claims)
    assert marks == find(notes, "w:footnote[not(@w:type)]/@w:id")
    assert paragraphs(notes, "w:footnote[@w:id=1]/w:p") == [
        " “Heat pump sales rose 24% in 2024, to 186,000 units.” "
        "[1] Heat pumps in Norland: market review, Sales, retrieved 4 March 2026"
    ]
    assert ENGLISH.sources[1].url in docx_part(data, "_rels/footnotes.xml.rels").xpath("*/@Target")


def test_formulas_are_equations_and_charts_hold_their_data(data):
    assert find(docx_part(data, "document.xml"), "//m:oMathPara//m:f/m:num//m:t/text()") == [
        "T",
        "h",
    ]
    values = find(docx_part(data, "charts/chart1.xml"), "//c:lineChart//c:val//c:v/text()")
    assert list(map(float, values)) == [61_000, 84_000, 131_000, 186_000]
    book = zipfile.ZipFile(io.BytesIO(data)).read("word/embeddings/chart2.xlsx")
    assert list(sheet_of(book).values)[1] == ("North", 1200, 900)


def test_each_numbered_list_starts_at_its_own_number():
    data = publish(report_of([("A", "body", "1. a\n2. b\n7. c\n\nText\n\n1. d")]), "docx")
    assert find(docx_part(data, "numbering.xml"), "//w:startOverride/@w:val") == ["1", "7", "1"]


@pytest.mark.parametrize(("language", "font"), [("zh-Hans", "YaHei"), ("zh-Hant", "JhengHei")])
def test_east_asian_fonts(language, font):
    styles = docx_part(publish(CHINESE.but(language=language), "docx"), "styles.xml")
    assert find(styles, "//w:docDefaults//w:rFonts/@w:eastAsia") == [f"Microsoft {font}"]


def test_a_template_gives_its_styles_page_and_header_but_not_its_text():
    template = docx.Document()
    template.styles["Heading 1"].font.size = Pt(31)
    template.styles["Heading 1"].style_id = "1"  # As Chinese Word saves it.
    template.styles["Caption"].delete()
    template.sections[0].header.paragraphs[0].text = "Acme Research"
    template.add_paragraph("Replace this text.")
    template.add_section().left_margin = Pt(99)
    check_template(saved(template))

    data = publish(ENGLISH, "docx", saved(template))
    file = docx.Document(io.BytesIO(data))
    assert styled(data, "Heading 1")[0] == "Introduction"
    assert len(styled(data, "Caption")) == 4
    assert file.styles["Heading 1"].font.size == Pt(31)
    assert [section.left_margin for section in file.sections] == [Pt(99)]
    assert file.sections[0].header.paragraphs[0].text == "Acme Research"
    assert "Replace this text." not in paragraphs(docx_part(data, "document.xml"))


def test_a_published_report_can_be_the_next_ones_template(data):
    again = publish(report_of([("A", "body", "Only this.")]), "docx", data)
    names = zipfile.ZipFile(io.BytesIO(again)).namelist()
    assert len(names) == len(set(names))
    assert not [name for name in names if "chart" in name]
    assert not any(paragraphs(docx_part(again, "footnotes.xml")))


def test_what_is_not_a_docx_is_refused_as_a_template(data):
    for wrong in (b"", b"plain text", data[:2000], publish(ENGLISH, "xlsx")):
        with pytest.raises(InputError, match=r"as a \.docx"):
            check_template(wrong)
