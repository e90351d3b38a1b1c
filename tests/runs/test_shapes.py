"""A memo and a house outline, from the command to the files, and through a redo."""

import pypdfium2 as pdfium

from tests.runs.world import TOPIC

HOUSE = (
    "# Board paper 7\nTo: The board\nDate:\n\n"
    "## Summary\n## Ferries in 2031\nThe ferries of Lake Verna\n## Recommendation\n"
)


def test_a_memo_has_its_answer_first_and_fits_two_pages(masthead):
    masthead.configure("[run]\nwords = 3000\nsections = 6\n")
    command = ["run", TOPIC, "--id", masthead.id, "--shape", "Memo", "--format", "md,pdf"]
    assert masthead(*command, "--words", 2000).code == 2
    assert masthead(*command).code == 0
    sections = masthead.report()["sections"]
    assert sections[0]["heading"] == "Answer" and len(sections) <= 4
    assert {section["role"] for section in sections} == {"body"}
    text = masthead.file("report.md").read_text()
    assert "## References" in text
    assert not any(word in text for word in ("Contents", "## Evidence", "About this report"))
    assert len(pdfium.PdfDocument(masthead.file("report.pdf").read_bytes())) <= 2


def test_a_house_outline_comes_out_as_given_and_outlives_a_redo(masthead, world):
    def as_given():
        report, text = masthead.report(), masthead.file("report.md").read_text()
        headings = [section["heading"] for section in report["sections"]]
        assert headings == ["Summary", "Ferries in 2031", "Recommendation"]
        assert text.startswith("# Board paper 7") and "Contents" not in text
        assert text.index("**To:** The board") < text.index("**Date:** ") < text.index("## Summary")
        return report

    (masthead.folder / "house.md").write_text(HOUSE)
    assert masthead.run("--outline", "house.md").code == 0
    first = as_given()
    recommendation, summary = world.asked("introduction")
    assert "Section: Recommendation" in recommendation and "On Ferries in 2031:" in recommendation
    assert "Section: Summary" in summary and "On Recommendation:" in summary

    assert masthead("redo", masthead.id, "Recommendation", "Be firm.").code == 0
    assert "Be firm." in world.asked("introduction")[2]
    assert as_given()["sections"][1] == first["sections"][1]

    assert masthead("export", masthead.id, "--edition", "brief").code == 0
    brief = masthead.file("report.md").read_text()
    assert "## Recommendation" in brief and "## Ferries" not in brief
