import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.checking.audit import CitedSentence, judge, parse_report
from masthead.checking.support import assess
from masthead.models.evidence import Reading
from tests.checking.evidence import ACME, BETA, LOBSTERS, excerpt

A, B = "https://a.example/x_(y)", "https://b.example/z"


@pytest.mark.parametrize(
    "report",
    [
        f"Sales rose fast ([Acme, 2023]({A})). Costs fell too [2]({B} 'title').",
        f"[Sales rose]({A}) fast. Costs fell too. [Beta]({B})",
        f"Sales rose fast ({A}). Costs fell too <{B}>.",
        f"Sales rose fast. [1] Costs fell too【2】.\n\n参考文献：\n[1] {A} - Title\n[2] Title: {B}",
        f"Sales rose fast [1]. Costs fell too [2].\n\n## 5. Sources\n"
        f"1. [Title]({A})\n2. A title.\n   {B}",
        f"Sales rose fast [1]. Costs fell too [2].\n\n1. {A}\n2. {B}",
        f"Sales rose fast.[^a] Costs fell too.[^2]\n\n[^a]: See {A}.\n[^2]: {B}",
        f"[Sales rose][one] fast. Costs fell too [2].\n\n[one]: {A}\n[2]: {B}",
        f"Sales rose fast.\nSource: Nature, 2024: {A}\n\n- Costs fell too.\n  Sources:\n  {B}",
        f"Sales rose fast.\n\nSources:\n- {A}\n\nCosts fell too.\n{B}",
        f"Sales rose fast [1].\n### Sources\n[1] {A}\n## Costs\n"
        f"Costs fell too [1].\n### Sources\n[1] {B}",
        f"\ufeff---\r\ntitle: A long title\r\n---\r\n# The big title\r\nSales rose\r\nfast [1].\r\n"
        f'```\r\nsome code goes here\r\n``` [9]\r\nCosts <a href="{B}">fell</a> too.\r\n'
        f"\r\n**REFERENCES**\r\n\r\n- [1] {A}\r\n- Smith, J. (2020). An uncited book.",
    ],
)
def test_citation_styles(report):
    assert parse_report(report) == [
        CitedSentence(text="Sales rose fast.", urls=(A,)),
        CitedSentence(text="Costs fell too.", urls=(B,)),
    ]


def test_rows_ranges_and_uncited_sentences():
    table = "| Firm | Sales |\n|-|-|\n| Acme | 12 [1-2] |"
    report = f"Nobody cites this one. In short:\n\n{table}\n\n[1] {A}\n[2] {B}"
    assert parse_report(report) == [
        CitedSentence(text="Nobody cites this one."),
        CitedSentence(text="Acme | 12", urls=(A, B)),
    ]


def page(*texts):
    found = [excerpt(f"p{place}", text, id="page") for place, text in enumerate(texts)]
    return Reading(source=found[0].source, passages=tuple(each.passage for each in found))


PAGES = {A: page(LOBSTERS, ACME), B: page(BETA), "dead": None}


@pytest.mark.parametrize(
    ("text", "urls", "status", "final"),
    [
        ("Acme's sales rose 4% to $1.2 billion.", (A,), "supported", False),
        ("Acme's sales rose 4%, and Beta Corp sold widgets.", (A, B), "supported", False),
        ("Acme's sales rose 4%.", ("dead", A), "supported", False),
        ("Acme's sales rose 9%.", (A,), "unsupported", True),
        ("Acme's sales rose in three ways.", (A,), "unsupported", False),
        ("Acme was fined for dumping waste.", (A,), "unsupported", False),
        ("Lobsters do not live on sandy bottoms.", (A,), "unsupported", False),
        ("龙虾生活在各大洋。", (A,), "unsupported", False),
        ("Acme's sales rose 4%.", (), "uncited", False),
        ("Acme's sales rose 4%.", ("dead",), "unreadable", False),
        ("Acme's sales rose 4%.", ("dead", B), "unreadable", False),
    ],
)
def test_judge(text, urls, status, final):
    finding = judge(CitedSentence(text=text, urls=urls), PAGES)
    assert (finding.status, finding.final) == (status, final)
    assert bool(finding.reason) == (status != "supported")


def test_a_finding_shows_the_best_passages():
    finding = judge(CitedSentence(text="Acme's sales rose 4%.", urls=(B, A)), PAGES)
    assert (finding.passage, finding.url, finding.excerpts[0].passage.text) == (ACME, A, ACME)


def test_support_in_chinese():
    source = "這座發電廠於1952年啟用，供應全市的電力。"
    assert assess("这座发电厂1952年启用。", [source]).supported
    assert not assess("这座发电厂1953年启用。", [source]).supported
    assert not assess("这座发电厂因为污染严重而被政府关闭。", [source]).supported


PIECES = f"[ ] ( ) [1] [^1]: 1. {B} Sources: ## | - ``` Acme sales not 4% . 字 。"
report_like = st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=25).map("".join)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(report_like)
def test_any_text_can_be_audited(report):
    for sentence in parse_report(report):
        assert all(url in report for url in sentence.urls)
        assert not {"\ue000", "\ue001"} & set(sentence.text)
        assert (verdict := assess(sentence.text, [ACME])).supported != bool(verdict.reason)
