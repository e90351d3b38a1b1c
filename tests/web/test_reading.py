"""What the reader is sent of a report."""

import pytest

from starter.web.reading import view_of
from tests.publishing.samples import CHINESE, ENGLISH, PASSAGES, report_of


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2:])


def words(nodes):
    return "".join(node if isinstance(node, str) else words(node[2:]) for node in nodes)


def sentences(view):
    claims = (node for node in elements(view.article) if "data-claim" in node[1])
    return {node[1]["data-claim"]: words(node[2:]) for node in claims}


@pytest.mark.parametrize("report", [ENGLISH, CHINESE, ENGLISH.but(edition="brief")])
def test_every_claim_can_be_chosen_in_the_order_of_the_text(report):
    view = view_of(report)
    assert list(sentences(view)) == [claim.id for claim in view.claims]
    assert [claim.id for claim in view.claims] == [claim.id for claim in report.claims]
    assert sentences(view)["c1"].startswith(report.claims[0].text)


def test_a_calculation_marks_its_inputs_in_the_rows_of_its_query():
    view = view_of(ENGLISH)
    (backing,) = [claim for claim in view.claims if claim.status == "derived"]
    (support,) = backing.supports
    text = next(passage.text for passage in PASSAGES if passage.id == support.passage)
    assert [text[start:end] for start, end in support.figures] == ["1,200", "300"]
    assert [calculation.result for calculation in backing.calculations] == ["1,500"]
    assert [row.cells[0] for row in view.tables[support.passage][0].rows] == ["North", "South"]


def test_markup_that_a_model_wrote_arrives_as_text():
    written = "<script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1))"
    view = view_of(report_of([(written, "body", f"⟦{written}.¦sales⟧")], PASSAGES))
    assert not {"script", "img"} & {node[0] for node in elements(view.article)}
    assert not any("javascript" in node[1].get("href", "") for node in elements(view.article))
    assert "c1" in sentences(view)
