"""`masthead render`: a report.json, our own Markdown after editing, and anybody's."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.checking.citations import parse_report
from masthead.errors import InputError
from masthead.publishing.formats import publish
from masthead.publishing.loading.files import load_report
from masthead.publishing.markdown.fences import with_web_links
from masthead.publishing.report_json import as_json
from tests.publishing.reading import page_of, text_of
from tests.publishing.samples import CHINESE, ENGLISH, PASSAGES, report_of

FOREIGN = """\
---
author: Somebody
---
# Batteries

## Table of Contents
- Costs
- Outlook

## Costs

Cells cost $5 to $10 [1][2], see [the survey](https://example.org/survey).[^note]

```mermaid
graph TD; A-->B
```

## Outlook

Density $E = m c^2$ rises [3].

[^note]: Prices are in *2024* dollars.

## Sources

[1] https://example.org/one - First
[2] Second: https://example.org/two.

[3]: https://example.org/three
"""


def load(folder, name, text, **writing):
    (folder / name).write_text(text, **{"encoding": "utf-8"} | writing)
    return load_report(folder / name)


def edited(folder, report, *replacements):
    (folder / "report.json").write_text(as_json(report).model_dump_json(), encoding="utf-8")
    text = publish(report, "md").decode()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    return load(folder, "report.md", text)


def unchecked(report):
    return [(c.text, c.passages) for c in report.claims if c.status == "unchecked"]


@pytest.mark.parametrize("report", [ENGLISH, CHINESE])
def test_an_untouched_report_json_is_the_same_report(tmp_path, report):
    flat = as_json(report)
    assert as_json(load(tmp_path, "report.json", flat.model_dump_json())) == flat


@pytest.mark.parametrize("style", ["numeric", "apa"])
@pytest.mark.parametrize("report", [ENGLISH, CHINESE])
def test_untouched_markdown_keeps_its_evidence_and_doubles_nothing(tmp_path, report, style):
    report = report.but(style=style)
    again = edited(tmp_path, report)
    assert again.claims == report.claims
    assert publish(again, "md") == publish(report, "md")


def test_in_json_an_edited_sentence_and_a_new_one_are_unchecked(tmp_path):
    data = as_json(ENGLISH).model_dump(mode="json")
    text = data["sections"][0]["markdown"]
    data["sections"][0]["markdown"] = text.replace("rose 24%", "rose 42%").replace(
        " Installers and", " Prices fell. Installers and"
    )
    report = load(tmp_path, "report.json", json.dumps(data))
    assert unchecked(report) == [
        ("Heat pump sales in Norland rose 42% in 2024, to 186,000 units.", ("sales",)),
        ("Prices fell.", ()),
    ]
    assert report.claims[2:] == ENGLISH.claims[1:]
    assert len(page_of(report).xpath("//a[.='unchecked']")) == 2


def test_in_markdown_edits_are_unchecked_and_the_rest_keeps_its_evidence(tmp_path):
    report = edited(
        tmp_path,
        ENGLISH,
        ("# Heat pumps in Norland: demand outruns supply", "# A new title"),
        ("## Introduction", "## Summary"),
        ("Servicing costs", "It is dear. Servicing\n**costs**"),
        ("| 2020 | 84,000", "| 2020 | 48,000"),
        ("No source gives sales for 2025.", "Nobody knows about 2025."),
    )
    assert unchecked(report) == [("2020 | 48,000", ("series",)), ("It is dear.", ())]
    assert len(report.claims) == len(ENGLISH.claims) + 1
    assert (report.title, report.limits) == ("A new title", ("Nobody knows about 2025.",))
    assert (report.sections[0].heading, report.sections[0].role) == ("Summary", "introduction")
    assert "Some of these figures were edited" in text_of(report, "html")
    # Once more, beside the first report.json: what was unchecked stays so.
    assert load(tmp_path, "report.md", publish(report, "md").decode()).claims == report.claims


def test_an_edited_chinese_sentence_is_unchecked(tmp_path):
    report = edited(tmp_path, CHINESE, ("每月5至10美元", "每年5至10美元"))
    assert unchecked(report) == [("保养费为每年5至10美元。", ("wait",))]


def test_a_generated_part_that_has_lost_its_end_is_refused_rather_than_swallowing_text(tmp_path):
    with pytest.raises(InputError, match="masthead:byline"):
        edited(tmp_path, ENGLISH, ("<!-- /masthead -->", ""))


def test_our_markdown_without_its_json_keeps_its_references_and_evidence_as_text(tmp_path):
    text = text_of(load(tmp_path, "alone.md", publish(ENGLISH, "md").decode()), "html")
    assert text.count("Contents") == 1
    assert "Our survey puts the wait at 9 weeks." in text
    assert "<" not in text.partition("// Pointing")[0]


SENTENCES = [
    "Sales rose 4%.",
    "Dr. Li said **so** in the U.S. press.",
    "It costs $5 to $10.",
    "The gap $a_1 * b$ is `x_y`.",
    "See [1] and snake_case, or 2 * 3!",
    "Two parts. One claim.",
    "他说：“增长了。”",
    "**要点：**销量上升。",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=6), st.data())
def test_exactly_the_edited_sentence_loses_its_standing(tmp_path_factory, sentences, data):
    folder = tmp_path_factory.mktemp("edits")
    report = report_of([("A", "body", " ".join(f"⟦{s}¦sales⟧" for s in sentences))], PASSAGES)
    assert edited(folder, report).claims == report.claims
    place = data.draw(st.integers(0, len(sentences) - 1))
    flat = as_json(report)
    stretches = re.split(r"(\[\^c\d+\] ?)", flat.sections[0].markdown)
    stretches[2 * place] = "Not so."
    changed = flat.sections[0].but(markdown="".join(stretches))
    loaded = load(folder, "report.json", flat.but(sections=(changed,)).model_dump_json())
    assert [c.status == "unchecked" for c in loaded.claims] == [
        n == place for n in range(len(sentences))
    ]


def test_anybodys_markdown_keeps_its_links_notes_references_code_and_money(tmp_path):
    report = load(tmp_path, "theirs.md", FOREIGN)
    page = page_of(report)
    assert (report.title, report.claims) == ("Batteries", ())
    assert (
        page.xpath("//nav/a/text()") == page.xpath("//h2/text()") == ["Costs", "Outlook", "Sources"]
    )
    assert page.xpath("//pre/text()") == ["graph TD; A-->B"]
    assert page.xpath("//img/@alt") == ["E = m c^2"]
    for link in page.xpath("//main/p/a[starts-with(@href, '#')]/@href"):
        assert page.get_element_by_id(link[1:]).find_class("reference")
    assert page.xpath("//main/p/a[starts-with(@href, '#')]/text()") == ["[1]", "[2]", "1", "[3]"]
    assert page.xpath("//a[starts-with(@href, 'https')]/@href") == [
        f"https://example.org/{name}" for name in ("survey", "one", "two", "three")
    ]
    assert "Prices are in 2024 dollars." in text_of(report, "docx")
    assert "Cells cost $5 to $10 [1][2]" in text_of(report, "docx")
    assert "Masthead" not in text_of(report, "html")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    windows = load(tmp_path, "THEIRS.MD", FOREIGN, encoding="utf-8-sig", newline="\r\n")
    assert windows == load(tmp_path, "theirs.md", FOREIGN)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("这是关于电池的报告", "zh-Hans"),
        ("這是關於電池的報告", "zh-Hant"),
        ("これは報告です", "ja"),
    ],
)
def test_the_language_is_found_and_the_files_name_stands_for_a_title(tmp_path, text, language):
    report = load(tmp_path, "notes.md", text)
    assert (report.title, report.language) == ("notes", language)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'{"title": ', "not valid JSON.*line 1"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.json", b'{"title": "x"}', "sections: Field required"),
        ("a.json", b'{"format": 2}', "newer Masthead"),
        (
            "a.json",
            as_json(ENGLISH.but(passages=())).model_dump_json().encode(),
            "c1 cites passage sales",
        ),
        (
            "a.json",
            as_json(ENGLISH.but(style="x")).model_dump_json().encode(),
            "no reference style",
        ),
        ("a.json", as_json(ENGLISH.but(date="5/3/2026")).model_dump_json().encode(), "YYYY-MM-DD"),
        ("a.md", b" \n", "is empty"),
        ("a.md", "中文报告".encode("gbk"), "Save it as UTF-8"),
        ("a.md", b"x" * 2_000_001, "over 2 MB"),
        ("a.md", b">" * 500 + b" deep", "nests"),
        ("a.md", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_get_a_message_that_names_the_cause(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_report(tmp_path / name)


@pytest.mark.parametrize("style", ["numeric", "apa"])
def test_our_markdown_can_be_checked_against_the_pages_that_it_cites(style):
    sentences = parse_report(with_web_links(publish(ENGLISH.but(style=style), "md").decode()))
    cited = {sentence.text: sentence.urls for sentence in sentences}
    assert cited["Servicing costs $5 to $10 a month."] == ("https://news.example.com/installers",)
    assert cited["Peak load will exceed capacity by 2029."] == ()
    assert set(cited) <= {claim.text for claim in ENGLISH.claims}
    assert with_web_links(FOREIGN) == FOREIGN
