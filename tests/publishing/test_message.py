from hypothesis import given
from hypothesis import strategies as st

from masthead.models.claims import Claim
from masthead.models.evidence import Passage, Source
from masthead.models.report_json import ReportJson, SectionText
from masthead.publishing.loading.folding import Folder
from masthead.publishing.message import as_message

PAGE = "http://127.0.0.1/#/runs/r"


def report(words="Tides rose", title="Tides"):
    text = f"{words} twice[^c1]\n\nPort|Ships\n-|-\nOslo|12[^c2]\n\nSo ports matter.[^c3]"
    flat = ReportJson(
        title=title,
        gaps=("“Costs” could not be written.",),
        sections=(SectionText(heading="Tides", role="body", markdown=text),),
        claims=(
            Claim(id="c1", section=0, text=words, passages=("p1", "p2"), status="supported"),
            Claim(id="c2", section=0, text="Oslo | 12", passages=("p2",), status="disputed"),
            Claim(id="c3", section=0, text="So ports matter.", status="analysis"),
        ),
        passages=(
            Passage(id="p1", source="web", text=words),
            Passage(id="p2", source="file", text="Oslo had 12.", locator="page 7"),
        ),
        sources=(
            Source(id="web", title=title, url="https://a.test/Tide_(sea)", retrieved_at=""),
            Source(id="file", kind="document", title="Ports", file="ports.pdf", retrieved_at=""),
        ),
    )
    return Folder(flat.claims).report(flat)


def test_a_message_keeps_its_gaps_and_warnings_and_cites_files_by_number():
    message = as_message(report())
    assert "twice[[1]](https://a.test/Tide_%28sea%29)[2, p. 7]" in message.text
    for kept in ("could not be written", "12[2, p. 7] *disputed*", "ports.pdf", "◊"):
        assert kept in message.text
    assert [citation.url for citation in message.citations] == ["https://a.test/Tide_(sea)"]


@given(st.text("ab 维😀[]()1\x01*", max_size=20), st.text("a[]()1\x01<>", max_size=12))
def test_each_span_is_a_citation_whatever_the_text_holds(words, title):
    message = as_message(report(f"A {words}.", title), PAGE)
    assert [message.text[span.start : span.end] for span in message.citations] == [
        "[[1]](https://a.test/Tide_%28sea%29)",
        f"[[2, p. 7]]({PAGE})",
        f"[[2, p. 7]]({PAGE})",
    ]
