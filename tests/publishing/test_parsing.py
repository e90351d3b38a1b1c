import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from masthead.models.tree import Math, Text
from masthead.publishing.document.excerpts import excerpt
from masthead.publishing.elements import Paragraph, plain
from masthead.publishing.formats import publish
from masthead.publishing.html.formulas import formula_html
from masthead.publishing.markdown.parsing import parse
from masthead.publishing.markdown.writing import write
from masthead.publishing.word.equations import equation
from tests.publishing.reading import WORD, docx_part, find
from tests.publishing.samples import PASSAGES, report_of

PIECES = [
    *"*_`$#>|-+=![]()<&~\\:.1a 中，\n",
    *("**", "$$", "\n\n", "- ", "1. ", "```", "[^c1]", "[1]", "[^n]: ", "[^n]", "<br>", "&amp;"),
    *("\\(", "\\)", "\\[", "\\]", "\\frac", "{", "}", "http://a.b", "|-|-|", "    ", "&#7;"),
]
markdown = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def runs(text):
    return parse(text)[0].runs


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 to $10.",
        "From $5-$10, or $5/$10 a head.",
        "Both $/kW and $/kWh fell.",
        "US$5 buys what 7$ did.",
        "It was $5m (in US$).",
        "价格从$5涨到10$。",
        "在$pcm和$solvent区指定",
    ],
)
def test_money_stays_money(text):
    assert runs(text) == [Text(text)]


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("So $x$ is.", "x"),
        ("厚度（$\\sim$1 nm）", "\\sim"),
        ("高至$0.5$ V", "0.5"),
        ("为$1/4\\pi$）", "1/4\\pi"),
        ("Risk \\( w^T \\Sigma w \\) falls.", "w^T \\Sigma w"),
        ("At $5, $a_i * b_i * c$ holds.", "a_i * b_i * c"),
    ],
)
def test_math_is_found(text, tex):
    assert [run for run in runs(text) if isinstance(run, Math)] == [Math(tex)]


@pytest.mark.parametrize(("opening", "closing"), [("$$", "$$"), ("\\[", "\\]")])
def test_a_displayed_formula_may_have_lines_that_look_like_markdown(opening, closing):
    assert parse(f"So:\n{opening}\na\n- b\n{closing}")[1] == Math("a\n- b", display=True)


@pytest.mark.parametrize(
    ("tex", "structure"),
    [
        (r"\sum_{i=1}^n x_i = 1", "m:nary/m:e/m:sSub"),
        (r"\hat{x} + \sqrt[3]{y}", "m:acc/../m:rad/m:deg/m:r"),
        (r"\left(\frac{a}{b}\right)", "m:d/m:e/m:f"),
        (r"\begin{pmatrix}a&b\\c&d\end{pmatrix}", "m:d/m:e/m:m/m:mr[2]/m:e[2]"),
        (r"\begin{aligned}a&=b\\c&=d\end{aligned}", "m:m/m:mr[2]"),
    ],
)
def test_formulas_are_typeset(tex, structure):
    assert formula_html(tex, True).startswith("<img")
    root = etree.fromstring(f'<p xmlns:m="{WORD["m"]}">{equation(tex, True)}</p>')
    assert find(root, f"m:oMath/{structure}")


@pytest.mark.parametrize("tex", [r"\frac{", r"\nosuch{x}", r"\def\a{\a\a}\a"])
def test_a_formula_that_cannot_be_read_is_shown_as_it_was_written(tex):
    assert formula_html(tex, False) == f"<code>{tex}</code>"
    assert equation(tex, False) is None


def test_chinese_bold_needs_no_spaces():
    assert runs("见**“要点”：**正文") == [Text("见"), Text("“要点”：", bold=True), Text("正文")]


def test_cells_beyond_the_header_are_not_lost():
    assert plain(parse("|a|b|\n|-|-|\n|1|2|3|")[0].rows[1][1]) == "2|3"


@settings(max_examples=400)
@given(markdown.map(lambda text: " ".join(text.split())).filter(bool))
def test_any_text_is_written_so_that_it_reads_back_as_the_same_text(text):
    (block,) = parse(write([Paragraph([Text(text)])]))
    assert plain(block.runs) == text
    assert not any(run.bold or run.italic or run.code for run in block.runs)


@given(markdown)
def test_any_markdown_is_published(text):
    report = report_of([("A", "introduction", f"⟦{text}¦sales⟧"), (text, "body", text)], PASSAGES)
    assert publish(report, "md")
    assert publish(report, "html")
    assert len(docx_part(publish(report, "docx"), "document.xml"))


@given(
    st.text("ab 中。\n", max_size=300), st.lists(st.tuples(*[st.integers(0, 300)] * 2), max_size=4)
)
def test_an_excerpt_holds_nothing_but_the_passages_own_words(passage, spans):
    quoted = plain(excerpt(passage, [(min(span), max(span)) for span in spans], 30))
    assert all("".join(piece.split()) in "".join(passage.split()) for piece in quoted.split("…"))
