import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from masthead.checking.claims import check_draft
from masthead.checking.copies import independent_groups
from masthead.drafts.markup import apply_patches
from masthead.models.draft import Patch
from masthead.publishing.assembling import HeadedDraft, compose
from masthead.publishing.report_json import as_json
from tests.checking.evidence import ACME, BETA, EVIDENCE, checked, evidence_of, excerpt


def composed(markdown, evidence=EVIDENCE, role="body"):
    draft = checked(markdown, evidence)
    passed = tuple(statement.but(fact_checked=True) for statement in draft.statements)
    part = HeadedDraft(heading="H", role=role, draft=draft.but(statements=passed))
    return as_json(compose([part], evidence))


def test_a_section_with_its_claims_and_evidence():
    result = composed(
        "Acme's **sales** rose 4.2% [1]. Both sold $1.5 billion [1][2][calc: 1200 + 300]. "
        "That is a lot [analysis].\n### Firms\nCompare:\n\n"
        "| Firm | Sales | Source |\n|-|-|-|\n"
        "| Acme | $1,200 million | [1] |\n| Beta | $300 million | [2] |\n"
        "[chart: bar] Sales in 2023\n[unknown] Profits are not given."
    )
    assert result.sections[0].markdown.split("\n\n") == [
        "Acme's **sales** rose 4.2%.[^c1] Both sold $1.5 billion.[^c2] That is a lot.[^c3]",
        "### Firms",
        "Compare:",
        "| Firm | Sales |\n| --- | --- |\n"
        "| Acme | $1,200 million[^c4] |\n| Beta | $300 million[^c5] |",
    ]
    assert [(claim.text, claim.status) for claim in result.claims[:4]] == [
        ("Acme's sales rose 4.2%.", "supported"),
        ("Both sold $1.5 billion.", "derived"),
        ("That is a lot.", "analysis"),
        ("Acme | $1,200 million", "supported"),
    ]
    assert [passage.id for passage in result.passages] == ["p1", "p2"]
    assert [source.id for source in result.sources] == ["source-p1", "source-p2"]
    assert [(chart.table, chart.title) for chart in result.charts] == [(0, "Sales in 2023")]
    assert result.limits == ("Profits are not given.",)


def test_a_paraphrase_that_no_model_checked_says_so():
    draft = checked("销售额达12亿美元[1]。需求空前旺盛[1]。")
    first, second = draft.statements
    draft = draft.but(statements=(first.but(fact_checked=True), second))
    result = compose([HeadedDraft(heading="H", role="body", draft=draft)], EVIDENCE)
    assert [claim.status for claim in result.claims] == ["supported", "unchecked"]
    assert as_json(result).sections[0].markdown == "销售额达12亿美元。[^c1]需求空前旺盛。[^c2]"


def test_inventions_in_a_draft_and_its_revision_are_never_published():
    inventions = (
        "Sales rose 73.9% [1]. The chief said “profits are beyond belief” [1]. "
        "Lobsters eat fish [3][77](https://invented.example/a). "
        "Read https://invented.example/b now [1].\n"
        "### Up 73.9%\nSo 73.9% is likely [analysis].\n[unknown] Why 73.9%."
    )
    revised = apply_patches(checked(inventions), [Patch(id=1, text=inventions)])
    result = compose(
        [HeadedDraft(heading="H", role="body", draft=check_draft(revised, EVIDENCE))], EVIDENCE
    )
    assert {claim.text for claim in result.claims} == {"Lobsters eat fish."}
    assert not re.search(r"73\.9|belief|77", result.but(removed=()).model_dump_json())
    assert result.removed and "invented.example" not in result.model_dump_json()


def test_an_address_that_the_passage_gives_is_kept_as_plain_text():
    evidence = evidence_of("Apply at https://example.com/apply before noon.")
    assert composed("Apply at https://example.com/apply [1].", evidence).sections[0].markdown == (
        "Apply at `https://example.com/apply`.[^c1]"
    )
    assert not composed("Apply at https://example.com/app [1].", evidence).claims


def test_copies_and_pages_of_one_source_count_once():
    release, blog = excerpt("a", ACME), excerpt("b", f"Big news today! {ACME} Share this post.")
    page, other_page = (
        excerpt(name, text, id="one") for name, text in (("c", BETA), ("d", "More."))
    )
    groups = independent_groups([release, page, blog, other_page])
    assert groups == [[release, blog], [page, other_page]]


PIECES = "[ ] ( ) < > b [3] [analysis] ` ``` ~~~ $$ | - # 1. \\ . : Lobsters 字 。 http://x.example"


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=25).map("".join))
def test_every_claim_has_one_marker_and_nothing_renders_as_a_link_or_block_of_code(markdown):
    result = composed(f"Lobsters eat fish [3].\n{markdown} [3]")
    text = result.sections[0].markdown
    assert re.findall(r"\[\^(\w+)\]", text) == [claim.id for claim in result.claims]
    assert not re.search("<(a|img|b|pre|blockquote)[ >]", MarkdownIt().render(text))
