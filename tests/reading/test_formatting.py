"""Formatting that changes what text says, in every format that has it."""

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from masthead.keywords import keywords
from masthead.reading.layout.symbols import as_drawn
from masthead.reading.layout.typography import Run, typeset
from tests.reading.files import open_document, pdf, sample, saved, text_of, words

CASES = {
    "struck": ([("Fee ", ""), ("40", "struck"), ("55 euros", "")], "Fee 55 euros"),
    "power": ([("Cells 10", ""), ("-6", "raised"), (" each", "")], "Cells 10⁻⁶ each"),
    "mark": ([("Staff 412", ""), ("a", "raised"), (" in all", "")], "Staff 412^a in all"),
    "lowered": ([("Gas CO", ""), ("2", "lowered"), (" rose", "")], "Gas CO₂ rose"),
    "symbol": ([("Dose 50 ", ""), ("m", "symbol"), ("g", "")], "Dose 50 µg"),
}


def word(runs):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for text, look in runs:
        font = paragraph.add_run(text).font
        font.strike, font.name = look == "struck", "Symbol" if look == "symbol" else None
        font.superscript, font.subscript = look == "raised" or None, look == "lowered"
    return "a.docx", saved(document)


def slides(runs):
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for text, look in runs:
        run = paragraph.add_run()
        run.text, run.font.name = text, "Symbol" if look == "symbol" else None
        run.font._element.set("strike", "sngStrike" if look == "struck" else "noStrike")
        run.font._element.set("baseline", {"raised": "30000", "lowered": "-25000"}.get(look, "0"))
    return "a.pptx", saved(deck)


def workbook(runs):
    fonts = {
        "": {},
        "struck": {"strike": True},
        "raised": {"vertAlign": "superscript"},
        "lowered": {"vertAlign": "subscript"},
        "symbol": {"rFont": "Symbol"},
    }
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText(*(TextBlock(InlineFont(**fonts[k]), t) for t, k in runs))
    return "a.xlsx", saved(book)


def marked_up(runs, **forms):
    return "".join(forms.get(look, "%s") % text for text, look in runs)


def html(runs):
    tags = {"raised": "<sup>%s</sup>", "lowered": "<sub>%s</sub>"}
    symbol = "<font face=Symbol>%s</font>"
    return "a.html", marked_up(runs, struck="<del>%s</del>", symbol=symbol, **tags)


def html_with_classes(runs):
    style = ".struck{text-decoration:line-through} .raised{vertical-align:super}"
    style += ".lowered{position:relative;top:.3em} .symbol{font-family:'Symbol',serif}"
    spans = "".join(f'<span class="{look}">{text}</span>' for text, look in runs)
    return "a.html", f"<style>{style}</style><p>{spans}"


def markdown(runs):
    tags = {"raised": "<sup>%s</sup>", "lowered": "<sub>%s</sub>"}
    return "a.md", marked_up(runs, struck="~~%s~~", symbol="&%sicro;", **tags)


def rich_text(runs):
    forms = {"raised": r"{\super %s}", "lowered": r"{\sub %s}", "symbol": r"{\f1 %s}"}
    body = marked_up(runs, struck=r"\strike %s\strike0 ", **forms)
    return "a.rtf", r"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}" + body + r"\par}"


def open_text(runs):
    looks = {
        "struck": 'text-line-through-style="solid"',
        "raised": 'text-position="super 58%"',
        "lowered": 'text-position="-33% 58%"',
        "symbol": 'font-family="Symbol"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text">'
        f"<style:text-properties style:{look}/></style:style>"
        for name, look in looks.items()
    )
    spans = "".join(f'<text:span text:style-name="{k}">{t}</text:span>' for t, k in runs)
    return "a.odt", open_document("text", f"<text:p>{spans}</text:p>", styles)


def printed(runs):
    fonts = {"raised": "/F 7 Tf 4 Ts", "lowered": "/F 7 Tf -2 Ts", "symbol": "/S 10 Tf 0 Ts"}
    text = "".join(f"{fonts.get(look, '/F 10 Tf 0 Ts')} ({text}) Tj " for text, look in runs)
    line = "70 703 m 81.1 703 l S" if ("40", "struck") in runs else ""
    return "a.pdf", pdf(f"BT 50 700 Td {text} ET {line}")


@pytest.mark.parametrize(
    "build",
    [word, slides, workbook, html, html_with_classes, markdown, rich_text, open_text, printed],
)
def test_text_reads_as_it_looks(build):
    assert [text_of(*build(runs)) for runs, _ in CASES.values()] == [s for _, s in CASES.values()]


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("fees.doc", "The fee is 55 euros. Cells: 10⁶ and CO₂ dose 50 µg at −20. Rent 800. 华南"),
        ("fees.ppt", "and 10⁶ 华南 µg"),
        ("mill.xls", "Item: old\nItem: rich; Value: 55 x10⁶"),
    ],
)
def test_text_reads_as_it_looks_in_office_97(name, seen):
    assert seen in text_of(name, sample(name))


def test_word_takes_formatting_from_styles_and_leaves_hidden_text_out():
    document = docx.Document()
    document.styles.add_style("Old", 2).font.double_strike = True
    document.styles.add_style("Older", 2).base_style = document.styles["Old"]
    paragraph = document.add_paragraph("At ")
    paragraph.add_run("30", "Older")
    paragraph.add_run("40").font.hidden = True
    sign = f'<w:r {nsdecls("w")}><w:sym w:font="Symbol" w:char="F02D"/></w:r>'
    paragraph._p.append(parse_xml(sign))
    paragraph.add_run("20", "Old").font.double_strike = False
    assert text_of("a.docx", saved(document)) == "At −20"


def test_a_cell_that_is_struck_whole_is_empty():
    book = openpyxl.Workbook()
    book.active.append(["Item", "Was", "Is"])
    book.active.append(["Fee", 40, 55])
    book.active["B2"].font = Font(strike=True)
    assert text_of("a.xlsx", saved(book)) == "Item: Fee; Is: 55"


def test_html_leaves_out_what_is_hidden_but_not_what_a_click_opens():
    page = '<p>Sum <span style="display:none">0001</span>12</p><p hidden>Old 40</p>'
    assert text_of("a.html", page + "<div role=tabpanel hidden>Tab 7</div>") == "Sum 12\n\nTab 7"


def test_markdown_leaves_code_and_lone_tildes_as_they_are():
    text = "About ~5 to ~7, `~~a~~`\n\n~~~\n~~b~~ &amp;\n~~~"
    assert text_of("a.md", text) == text


@pytest.mark.parametrize(
    "line",
    ["50 698.5 m 92 698.5 l S", "20 703 m 300 703 l S", "72 703 m 75.5 703 l S"],
    ids=["underline", "a chart's line", "a tick"],
)
def test_other_lines_in_a_pdf_strike_nothing_out(line):
    assert text_of("a.pdf", pdf(words("Fee 4055", y=700) + line)) == "Fee 4055"


def test_a_reviewers_stroke_in_a_pdf_strikes_text_out():
    mark = "/Subtype /StrikeOut /Rect [70 697 81 710]"
    assert text_of("a.pdf", pdf(words("Fee 4055", y=700), marks=[mark])) == "Fee 55"


def test_arabic_in_a_pdf_is_in_the_order_of_reading():
    """The word سلام, drawn from the left: its last letter, the lam-alef glyph, its first."""
    names = "/Encoding << /Differences [65 /A /B /C] >> /ToUnicode 8 0 R"
    letters = "3 beginbfchar <41> <0645> <42> <06440627> <43> <0633> endbfchar"
    assert text_of("a.pdf", pdf(words("ABC"), letters, font=names)) == "سلام"


def test_the_symbol_table_lines_up():
    assert as_drawn("-mW~\xa3\xb0\xb1\xb3\xb4\xb9\xbb\xd6\xe5", "Symbol") == "−µΩ∼≤°±≥×≠≈√∑"
    assert as_drawn("o\xa8\xfc\xfe", "Wingdings") == "☐☐✓☑"


@given(st.integers(0, 9999), st.text("0123456789.,-an", min_size=1), st.booleans())
def test_no_script_joins_the_figure_before_it(figure, script, up):
    text = typeset([Run(str(figure)), Run(f"1{script}", "raised" if up else "lowered")])
    assert text[len(str(figure))] in "¹₁^_"


def test_a_marked_word_or_year_is_still_found():
    assert keywords("Revenue¹ 2023² CO₂ m²") == keywords("revenue 1 2023 2 co2 m2")
