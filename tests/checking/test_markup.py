import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from masthead.drafts.markup import apply_patches, draft_words, show_draft
from masthead.models.draft import Patch
from masthead.publishing.formats import publish
from tests.checking.evidence import checked, parsed, published, texts

TABLE = "| Firm | Sales |\n|---|---|\n| Acme [1] | 1,200 |\n| Beta | 300 [2] |"


@pytest.mark.parametrize(
    ("written", "passages"),
    [
        ("Sales rose [3].", "3"),
        ("Sales rose. [3]", "3"),
        ("Sales rose.[1][3]", "13"),
        ("Sales rose [1, 3].", "13"),
        ("Sales rose ([1], [3]).", "13"),
        ("Sales rose [1-3].", "123"),
        ("Sales rose【3】.", "3"),
        ("Sales rose [P3].", "3"),
        ("Sales rose[^3].", "3"),
        ("Sales rose [[3]].", "3"),
        ("Sales rose \\[3\\].", "3"),
        ("Sales rose [3](https://example.com/x).", "3"),
        ("Sales rose (Source 3).", "3"),
        ("Sales [2] rose [3]", "23"),
        ("According to [3], sales rose.", "3"),
        ("Passage 3 states that sales rose.", "3"),
        ("Sales rose.\n\nSource: [3]", "3"),
        ("Sales rose [99][0][src-ab12][^made-up][3].", "3"),
    ],
)
def test_citations_as_models_write_them(written, passages):
    first, second = parsed(f"{written}\n\nCosts fell [2].").statements
    assert (first.text, first.passages) == ("Sales rose.", tuple(f"p{n}" for n in passages))
    assert (second.text, second.passages) == ("Costs fell.", ("p2",))


def test_every_kind_of_statement_is_shown_with_its_markers():
    draft = parsed(
        "Both sold 1,500 [1][2][calc: 1200 + 300]. That is much [analysis]. "
        "Views differ [1, disputed].\n"
        f"### 2.1 Firms\n1. Acme leads. It is big [1].\n   - In Ohio [1].\n{TABLE}\n"
        "[chart: line] Sales\n[unknown] Profits\n$$\na = b^2\n$$"
    )
    assert show_draft(draft).split("\n\n") == [
        "S1: Both sold 1,500. [1][2][calc: 1200 + 300]\nS2: That is much. [analysis]\n"
        "S3: Views differ. [1][disputed]",
        "S4: ### Firms",
        "S5: 1. Acme leads. It is big. [1]\nS6:     - In Ohio. [1]",
        "S7: | Firm | Sales |\nS8: | Acme | 1,200 | [1]\nS9: | Beta | 300 | [2]",
        "S10: [chart: line] Sales",
        "S11: [unknown] Profits.",
        "S12: $$ a = b^2 $$",
    ]
    assert show_draft(draft, only={2}) == "S2: That is much. [analysis]"


@pytest.mark.parametrize(
    "reply",
    [
        "<think>Maybe {5}. [1]</think>\nSales rose [1].",
        "I should cite.</think>Sales rose [1].",
        "```markdown\n## Sales\n\nSales rose [1].\n```",
        "\ufeffSure! Here is the section on sales:\r\n\r\n**Sales**\r\n\r\nSales rose [1].\r\n",
        "Sales rose [1].\n\n## References\n1. Smith (2020). A book.\n[2] https://example.com/a",
        "Sales rose [1].\n\n[1]: https://example.com/a\n\nLet me know if you need more.",
        "Sales rose [1]. Costs then fell by",
        "Sales rose [1]. Costs fell [",
        "Sales rose [1]. " * 40,
        "> Sales rose [1].",
        "[Sales](https://example.com/a_(b)) <b>rose</b>![x](http://example.com/i.png) [1].",
        "Sales rose (https://example.com/a; doi:10.1000/xyz) [1]. https://example.com/b",
        "Sales ro\u200bse<script>alert(1)</script><!-- 5 --> [1].",
    ],
)
def test_what_surrounds_a_draft_is_dropped(reply):
    assert show_draft(parsed(reply)) == "S1: Sales rose. [1]"


def test_one_citation_at_the_end_covers_its_paragraph():
    draft = parsed("销售增长。成本下降。【2】\n\nUncited here. Cited [1]. Also [3].")
    assert [s.passages for s in draft.statements] == [("p2",), ("p2",), (), ("p1",), ("p3",)]


def test_a_sentence_about_sources_is_no_reference_list():
    assert texts(parsed("Sources: most soot comes from ships [1].")) == [
        "Sources: most soot comes from ships."
    ]


def test_code_and_intervals_are_not_markers():
    assert texts(parsed("Use `a[1]` on $x \\in [1, 2]$ [3].")) == ["Use `a[1]` on $x \\in [1, 2]$."]


WORDS = """plans are basic <US$5 >US$9 <b and> <table> <script> x<y [95% CI 1.2–3.4] [2019] [sic]
    [non-GAAP] [COVID-19] […] (P95) (adjusted)
    2*3 4*5 AT&T R&D; #1 ~5 $5 $10 a_b 5% 增长 [注] <5万 |"""


@pytest.mark.parametrize(
    "sentence",
    [
        "Plans <US$5 are basic and plans >US$9 are premium.",
        "The ratio was 2.1 [95% CI 1.2–3.4].",
        "The 95% CI [1, 3] is wide.",
        ">US$9 plans are premium.",
    ],
)
def test_signs_and_brackets_that_belong_to_a_sentence_stay(sentence):
    (claim,) = published(parsed(f"{sentence} [1]")).claims
    assert claim.text.replace(" ", "") == sentence.replace(" ", "")


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(re.findall(r"\[[^]]*]|\S+", WORDS)), min_size=1, max_size=9))
def test_any_plain_sentence_is_parsed_and_rendered_with_all_its_words(words):
    sentence = f"Here {' '.join(words)} end."
    report = published(parsed(f"{sentence} [1]")).but(title="T")
    shown = [
        "".join(claim.text for claim in report.claims),
        lxml.html.fromstring(publish(report, "html").decode()).text_content(),
        lxml.html.fromstring(MarkdownIt().render(publish(report, "md").decode())).text_content(),
    ]
    assert all("".join(sentence.split())[:-1] in "".join(text.split()) for text in shown)


def test_a_cut_row_is_dropped():
    assert len(parsed(f"{TABLE}\n| Gamma | 1").statements) == 3


def test_words_leave_out_markers_and_limits():
    assert draft_words(parsed("Sales **rose** fast [1][2].\n[unknown] Profits are unknown.")) == 3


def patched(draft, *patches):
    return apply_patches(draft, [Patch(id=number, text=text) for number, text in patches])


def test_a_patch_takes_the_place_of_its_statement_and_is_unchecked():
    draft = checked("Lobsters eat fish [3]. Sales rose 9% [1]. Beta sold widgets [2].")
    after = patched(
        draft, (2, "S2: Sales rose 4% [1]. Demand was strong"), (0, "All is well [analysis].")
    )
    assert [(s.id, s.block) for s in after.statements] == [(1, 0), (4, 0), (5, 0), (3, 0), (6, 1)]
    assert after.statements[0] == draft.statements[0]
    assert not after.statements[1].fault and not after.statements[1].quote
    assert after.removed == ()


def test_idle_patches_are_ignored():
    draft = checked("Sales rose 9% [1].")
    same = "Sales rose 9% [1]."
    assert (
        patched(draft, (7, "New [1]."), (1, same), (1, "Sales rose 9%."), (0, same), (0, ""))
        == draft
    )


def test_only_a_deleted_failure_is_recorded():
    after = patched(checked("Sales rose 9% [1]. Lobsters eat fish [3]."), (1, ""), (2, " "))
    assert after.statements == ()
    assert [removal.text for removal in after.removed] == ["Sales rose 9%."]


def test_patches_keep_lists_and_tables_whole():
    draft = parsed(f"1. One [1].\n2. Two [1].\n\n{TABLE}\n\nThe end [1].")
    after = patched(
        draft,
        (2, "Deux [2]. Zwei."),
        (4, "Acme is unknown [1]."),
        (5, "| Beta | 3 | [2]"),
        (6, TABLE),
    )
    assert re.sub(r"S\d+: ", "", show_draft(after)).split("\n\n") == [
        "1. One. [1]\n2. Deux. Zwei. [2]",
        "| Firm | Sales |\n| Beta | 3 | [2]",
        "Acme is unknown. [1]",
        "| Firm | Sales |\n| Acme | 1,200 | [1]\n| Beta | 300 | [2]",
    ]


PIECES = "[ ] ( ) ! < > a b> [1] [^c1] ](x) &lt; &amp; ` ``` $$ | - # \\ . : Word 字 。"
PIECES += " [chart] [unknown]"
markup_like = st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "\n\n"]), max_size=25).map(
    "".join
)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(markup_like, st.integers(0, 6), markup_like)
def test_no_reply_or_patch_yields_a_link_tag_or_marker(reply, number, patch):
    draft = patched(parsed(f"- Item [1].\n\n{TABLE}\n\n{reply}"), (number, patch))
    assert not re.search(r"\]\(|<[A-Za-z/!]|\[\^|\ue000|\n", " ".join(texts(draft)))
    ids = [statement.id for statement in draft.statements]
    assert len(set(ids)) == len(ids) and all(each < draft.next_id for each in ids)
