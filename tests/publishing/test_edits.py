"""Edits are merged, undone, read back from Markdown and carried into new editions, with no run."""

import re
import textwrap

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from masthead.agents import restatements
from masthead.errors import InputError
from masthead.models import tree
from masthead.models.edits import Addition, Choice, Move, Rewording, SectionCut, Withdrawn
from masthead.models.report import Report
from masthead.models.shapes import FrontLine
from masthead.publishing.edits.altering import altered, with_answer
from masthead.publishing.edits.carrying import carried
from masthead.publishing.edits.checks import waiting
from masthead.publishing.edits.deciding import chosen
from masthead.publishing.edits.lines import lines_of, with_lines
from masthead.publishing.edits.merging import merged
from masthead.publishing.formats import publish
from masthead.publishing.lasting_ids import unused_ids, with_lasting_ids
from masthead.publishing.loading.files import checked_markdown, load_with_strays
from masthead.publishing.loading.returned import returned, version_of
from masthead.publishing.report_json import as_json
from tests.publishing.samples import CHINESE, ENGLISH, PASSAGES, SOURCES, report_of

TABLE = "| Region | Units |\n|---|---|\n| North | ⟦1,200¦orders⟧ |\n| South | ⟦300¦orders⟧ |"
SALES, HOUSES = "⟦Sales rose 24%.¦sales⟧", "⟦Most went into houses.¦sales⟧"
WAIT, LOAD = "⟦The wait is 9 weeks.¦grid⟧", "⟦Load will exceed capacity.¦grid⟧"
EVERY_SOURCE = [source.id for source in SOURCES]


def with_parts(report):
    named = (section.but(part=str(n)) for n, section in enumerate(report.sections, 1))
    return report.but(sections=tuple(named), run_id="pumps")


def edition(market=f"{SALES} {HOUSES}", grid=f"{WAIT} {LOAD}", **fields):
    sections = [("Market", "body", market), ("Grid", "body", grid)]
    return with_parts(report_of(sections, PASSAGES, **fields))


def new_ids(*reports):
    return unused_ids(["c99", *(claim.id for report in reports for claim in report.claims)])


def edit(base, *changes, latest=None):
    latest = latest or base
    return merged(base, altered(base, changes), latest, new_ids(latest)).report


def text_of(report):
    sections = (f"{s.heading}: {s.markdown}" for s in as_json(report).sections)
    return re.sub(r"\[\^\w+\]", "", " // ".join(sections)).replace("\n\n", " ¶ ")


def carry(edited, fresh, sources=EVERY_SOURCE, restated=()):
    fresh = with_lasting_ids(fresh, edited.claims)
    return carried(edited, fresh, new_ids(edited, fresh), sources, restated)


def markdown(report):
    return publish(report, "md", None).decode()


def handed_back(text, base, latest=None):
    file = returned(checked_markdown(text, "It"), [(base, None)])
    return merged(file.base, file.mine, latest or base, new_ids(latest or base)).report, file.strays


def shape(report):
    """The words, and which paragraph, list or table each is in."""
    numbers = {}
    return [
        (line.key, [(box.form, numbers.setdefault(box, len(numbers))) for box in line.boxes])
        for line in lines_of(report)
    ]


def test_a_changed_sentence_keeps_its_id_and_is_the_users_and_unchecked():
    report = edit(edition(), Rewording(line="c1", text="Sales rose 30%, at $5 * 2 [^x] <b>."))
    claim = report.claims[0]
    assert (claim.id, claim.author, claim.status) == ("c1", "user", "unchecked")
    assert claim.text == "Sales rose 30%, at $5 * 2 [^x] <b>."
    assert (claim.passages, claim.spans, claim.quote) == (("sales",), (), "")
    assert report.claims[1:] == edition().claims[1:]


def test_a_mark_says_how_a_sentence_is_to_be_checked_and_is_not_printed():
    report = edit(edition(), Rewording(line="c1", text="It is 1,500 [calc: 1,200 + 300 = 1,500]."))
    report = edit(report, Rewording(line="c2", text="We should wait [analysis]."))
    found = [(each.text, each.edit.standing, each.edit.calculations) for each in waiting(report)]
    assert found == [
        ("It is 1,500.", "fact", ("1,200 + 300 = 1,500",)),
        ("We should wait.", "analysis", ()),
    ]


def test_a_heading_with_a_figure_that_no_source_gives_is_kept_and_marked():
    headings = {"s-1": "1. Sales rose 24% in 2024", "s-2": "Load doubles by 2031", "title": "Ours"}
    text = markdown(edit(edition(), *(Rewording(line=n, text=t) for n, t in headings.items())))
    assert re.findall("The heading “(.*)” was edited", text) == ["Load doubles by 2031"]
    assert "## Load doubles by 2031" in text


def test_two_titles_at_once_are_both_kept_until_one_is_chosen():
    base = edition()
    first = edit(base, Rewording(line="title", text="Ann's"))
    both = edit(base, Rewording(line="title", text="Bo's"), latest=first)
    assert (both.title, text_of(both)[:16]) == ("Ann's", "Market: ### Bo's")
    (rival,) = [line.id for line in lines_of(both) if line.edit.rival_of]
    settled = chosen(both, Choice(line=rival, keep="this"), new_ids(both))
    assert (settled.title, text_of(settled)) == ("Bo's", text_of(base))


def test_a_memos_front_matter_is_edited_in_its_file_and_outlives_an_edition():
    front = (FrontLine(name="To", value="The board"), FrontLine(name="Date"))
    base = with_parts(ENGLISH).but(shape="memo", front_matter=front)
    report, strays = handed_back(markdown(base).replace("The board", "Dana Holm"), base)
    assert (strays, text_of(report)) == ((), text_of(base))
    assert carry(report, base).front_matter == (front[0].but(value="Dana Holm"), front[1])


def test_a_cell_with_evidence_of_its_own_is_edited_alone():
    base = edition(grid=TABLE)
    table = base.sections[1].blocks[0]
    cells = [
        cell.but(id=f"c{7 + n}", grounds=table.rows[0].grounds) if n else cell
        for n, cell in enumerate([*table.rows[0].cells, table.rows[1].cells[1]])
    ]
    header = table.header.but(cells=(*table.header.cells, table.header.cells[1]))
    table = table.but(header=header, rows=(tree.Row(cells=tuple(cells)),), alignments=("",) * 3)
    base = base.but(sections=(base.sections[0], base.sections[1].but(blocks=(table,))))
    by_name = edit(base, Rewording(line="c9", text="350"))
    by_file, _ = handed_back(markdown(base).replace("| 300", "| 350", 1), base)
    for report in (by_name, by_file, carry(by_name, base)):
        assert [(c.id, c.text, c.author, c.status) for c in report.claims[2:]] == [
            ("c8", "North | Units: 1,200", "agent", "supported"),
            ("c9", "North | Units: 350", "user", "unchecked"),
        ]


def test_renaming_a_column_has_its_rows_checked_again():
    base = edition(grid=TABLE)
    header = next(line for line in lines_of(base) if line.kind == "header")
    report = edit(base, Rewording(line=header.id, text="Region | Returns"))
    assert [(c.status, c.author) for c in report.claims[2:]] == [("unchecked", "agent")] * 2
    again = carry(report, base)
    assert "| Region | Returns |" in text_of(again)
    assert len(list(waiting(again))) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (Rewording(line="c77", text="x"), "no sentence or heading 'c77'"),
        (Rewording(line="c3", text="North | 1 | 2"), "2 columns"),
        (Rewording(line="title", text=" "), "needs a title"),
        (Rewording(line="c1", text="x" * 2001), "2,000 characters"),
        (Move(line="c3", to="c1"), "cannot be moved"),
    ],
)
def test_a_change_that_cannot_be_made_says_why(change, message):
    with pytest.raises(InputError, match=message):
        altered(edition(grid=TABLE), [change])


def test_edits_at_once_merge_and_those_of_one_sentence_keep_both_texts():
    base = edition()
    first = edit(base, Rewording(line="c1", text="Ann's."), Rewording(line="c3", text="Ann too."))
    changes = [Rewording(line=c, text=t) for c, t in (("c1", "Bo's."), ("c2", "Bo."), ("c3", ""))]
    result = merged(base, altered(base, changes), first, new_ids(first))
    both = "Market: Ann's. Bo's. Bo. // Grid: Ann too. Load will exceed capacity."
    assert text_of(result.report) == both
    assert (result.rivals, result.spared) == (("c100",), ("c3",))
    for keep, lost in (("this", "Ann's. "), ("other", "Bo's. "), ("both", "")):
        settled = chosen(result.report, Choice(line="c100", keep=keep), new_ids(result.report))
        assert text_of(settled) == both.replace(lost, "")
        assert settled.claims[0].id == "c1"
        assert not any(line.edit.rival_of for line in lines_of(settled))


def test_an_edit_of_a_sentence_that_a_rewrite_took_away_meanwhile_is_kept():
    rewritten = with_lasting_ids(edition(market="⟦All is new.¦sales⟧"), edition().claims)
    report = edit(edition(), Rewording(line="c2", text="Mine."), latest=rewritten)
    assert text_of(report).startswith("Market: All is new. ¶ Mine. //")


def test_an_earlier_edit_is_undone_and_a_later_one_stays():
    base = edition()
    first = edit(base, Rewording(line="c1", text="Mine."), Rewording(line="c3", text=""))
    second = edit(first, Rewording(line="c2", text="Later."))
    undone = merged(first, base, second, new_ids(second), as_it_was=True).report
    assert undone.claims == (base.claims[0], second.claims[1], *base.claims[2:])
    assert [each.text for each in undone.editing.withdrawn] == ["Most went into houses."]


def test_edits_outlive_editions_in_which_their_neighbours_come_and_go():
    report = edit(
        edition(),
        Rewording(line="c1", text="Sales grew."),
        Rewording(line="c3", text=""),
        Addition(line="c4", text="So act."),
        Rewording(line="s-2", text="The grid"),
        Rewording(line="title", text="Ours"),
    )
    assert text_of(carry(report, edition())) == text_of(report)
    new = "⟦Exports fell.¦sales⟧"
    second = carry(report, edition(market=f"{new} {SALES}", grid="⟦All is new.¦grid⟧"))
    assert text_of(second) == "Market: Exports fell. Sales grew. // The grid: All is new. ¶ So act."
    third = carry(second, edition(market=f"{WAIT} {new}"))
    assert third.title == "Ours"
    assert "9 weeks" not in text_of(third)
    assert [c.id for c in third.claims if c.author == "user"] == ["c1", "c100"]
    assert len({claim.id for claim in third.claims}) == len(third.claims)


def test_moves_and_cut_sections_and_inserted_answers_outlive_an_edition():
    base = edition()
    moved = edit(base, Move(line="c4", to="c1"), Move(line="s-2", to="s-1", side="before"))
    assert text_of(carry(moved, edition(grid=f"{WAIT} {LOAD} ⟦More.¦grid⟧"))) == (
        "Grid: The wait is 9 weeks. More. // "
        "Market: Sales rose 24%. Load will exceed capacity. Most went into houses."
    )
    cut = edit(base, SectionCut(line="s-2"))
    assert text_of(carry(cut, edition(grid="⟦All is new.¦grid⟧"))) == text_of(cut)
    answer = report_of([("", "body", "⟦Customers wait.¦wait⟧")], PASSAGES)
    longer = carry(merged(base, with_answer(base, 0, answer), base, new_ids()).report, base)
    claim = longer.claims[2]
    assert (claim.text, claim.author, claim.status) == ("Customers wait.", "agent", "supported")


def test_a_cut_row_stays_cut_and_an_edited_one_brings_its_header_along():
    report = edit(edition(grid=TABLE), Rewording(line="c4", text="South | 350"))
    cut = edit(edition(grid=f"{WAIT}\n\n{TABLE}"), Rewording(line="c4", text=""))
    cut = edit(cut, Rewording(line="s-2", text=""))
    assert text_of(carry(cut, edition(grid=f"{WAIT}\n\n{TABLE}"))) == text_of(cut)
    table = "Grid: | Region | Units |\n| --- | --- |\n| South | 350 | ¶ The wait is"
    assert table in text_of(carry(report, edition()))


def test_a_replaced_sentence_does_not_come_back_in_other_words_unless_it_brings_news():
    report = edit(edition(), Rewording(line="c1", text="Sales grew by 24%."))
    texts = ("There was a 24% rise in sales.", "Sales rose 31%.")
    suspects = restatements.Suspects(
        withdrawn=report.editing.withdrawn,
        new=tuple(Withdrawn(text=text, kind="sentence", part="1") for text in texts),
    )
    reply = restatements.Repeats(repeats=[{"new": n, "old": 1} for n in (1, 2, 9)])
    fresh = edition(market=f"{HOUSES} ⟦{texts[0]}¦sales⟧ ⟦{texts[1]}¦sales⟧")
    again = carry(report, fresh, restated=restatements.restated(reply, suspects).sentences)
    kept = "Market: Most went into houses. Sales grew by 24%. Sales rose 31%. //"
    assert text_of(again).startswith(kept)
    assert text_of(carry(again, fresh)).startswith(kept)


def test_an_edit_whose_source_is_gone_loses_its_citation_and_is_flagged():
    report = edit(edition(), Rewording(line="c3", text="We wait 9 weeks."))
    fresh = edition(grid="⟦Customers wait.¦wait⟧").but(passages=PASSAGES[:3])
    again = carry(report, fresh, sources=["agency", "news"])
    (claim,) = [each for each in again.claims if each.author == "user"]
    assert (claim.status, claim.passages, claim.evidence_changed) == ("unchecked", (), True)
    assert "file" not in [source.id for source in again.sources]
    assert "evidence changed" in markdown(again)


def rewrapped(text, width=50):
    def wrap(line):
        if not re.match(r"[\w*]", line) or re.match(r"\d+\. |xychart", line):
            return line
        return re.sub(
            r"\n(?=[-+#>=|]|\d+[.)] )",
            " ",
            textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False),
        )

    return "\n".join(map(wrap, text.split("\n")))


SAVED_AS = {
    "as it is": lambda text: text,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "wrapped": rewrapped,
    "with no-break spaces": lambda text: text.replace("# ", "#\xa0"),
    "formatted": lambda text: re.sub(r"(?m)^- ", "* ", text.replace(" | ", "    |  ")) + "\n\n",
    "without its stamp": lambda text: re.sub(r"<!-- masthead report.*", "", text),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("look", [{}, {"edition": "brief"}])
@pytest.mark.parametrize("sample", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_a_file_gives_the_same_edit_however_it_is_saved(sample, look, saved):
    base = with_parts(sample)
    text = markdown(base.but(**look)).replace("24%", "25%", 1)
    report, strays = handed_back(saved(text), base)
    assert strays == ()
    wanted = edit(base, Rewording(line="c1", text=lines_by_id(base)["c1"].replace("24%", "25%")))
    assert as_json(report) == as_json(wanted)


def lines_by_id(report):
    return {line.id: line.markdown for line in lines_of(report)}


def test_a_file_in_another_style_has_no_edits():
    base = with_parts(ENGLISH)
    report, strays = handed_back(markdown(base.but(style="apa", mark="Secret")), base)
    assert (as_json(report).sections, strays) == (as_json(base).sections, ())


def test_an_older_file_undoes_nothing_and_can_be_handed_back_twice():
    base = edition()
    latest = edit(base, Rewording(line="c3", text="Ann's."))
    text = markdown(base).replace("## Grid", "A new point.\n\n## Grid")
    assert version_of(text, latest.but(version=2)) == 1
    once, _ = handed_back(text, base, latest)
    assert text_of(once) == text_of(latest).replace(" // ", " ¶ A new point. // ")
    assert handed_back(text, base, once)[0] == once


def test_another_reports_file_is_refused():
    with pytest.raises(InputError, match="of the run pumps"):
        version_of(markdown(edition().but(run_id="other")), edition())
    with pytest.raises(InputError, match="of the run pumps"):
        handed_back("# Shopping\n\nEggs. Milk.", edition())


def test_what_is_typed_into_generated_parts_is_taken_or_told(tmp_path):
    base = edition(grid=TABLE, limits=("No prices.",))
    text = (
        markdown(base)
        .replace("Units by Region", "Orders in 2024")
        .replace("No prices.", "No prices.\n> - No margins.")
        .replace("## References", "## References\n\nAsk Dana about these.")
        .replace("| North |", "| North | 5 | surplus |")
    )
    report, strays = handed_back(text, base)
    assert "Orders in 2024" in markdown(report)
    assert carry(report, base).limits == ("No prices.", "No margins.")
    assert "surplus" in markdown(report)
    assert strays == ("Ask Dana about these.",)

    (tmp_path / "report.json").write_text(as_json(base).model_dump_json())
    (tmp_path / "report.md").write_text(text)
    rendered, told = load_with_strays(tmp_path / "report.md")
    assert ("Orders in 2024" in markdown(rendered), told) == (True, strays)


WORDS = st.lists(
    st.sampled_from(["fish", "12%", "$5", "a_b", "x*y", "<i>", "[1]", "R&D", "销量", "#4", "café"]),
    min_size=1,
    max_size=4,
).map(" ".join)


@st.composite
def edited_samples(draw):
    base = report = with_parts(draw(st.sampled_from([ENGLISH, CHINESE])))
    for number in range(draw(st.integers(1, 4))):
        lines = [n for n in lines_of(report) if not re.match(r".*findings are:", n.text)]
        # In Markdown, a sentence after a lead-in is one with it.
        line, other = (draw(st.sampled_from(lines)) for _ in range(2))
        text = f"Point {'ABCD'[number]}x has {draw(WORDS)} in it."
        if line.kind in ("row", "header"):
            text = " | ".join([text] * len(line.node.cells))
        side = draw(st.sampled_from(["before", "after"]))
        forms = st.sampled_from(["alike", "paragraph", "heading", "section"])
        changes = [
            Rewording(line=line.id, text=text),
            Rewording(line=line.id, text="")
            if line.kind != "section"
            else SectionCut(line=line.id),
            Addition(line=line.id, text=text, side=side),
            Addition(line=line.id, text=f"Part {'ABCD'[number]}x.", side=side, form=draw(forms)),
            Move(line=line.id, to=other.id, side=side),
        ]
        try:
            wanted = altered(report, [draw(st.sampled_from(changes))])
        except InputError:
            continue
        report = merged(report, wanted, report, new_ids(report)).report
        assert shape(report) == shape(wanted)
    return base, report


# Shrinking whole reports takes minutes.
PROPERTY = settings(max_examples=40, derandomize=True, deadline=None, phases=[Phase.generate])


@PROPERTY
@given(edited_samples())
def test_any_edits_come_back_from_markdown_and_leave_other_claims_their_evidence(samples):
    base, edited = samples
    report, strays = handed_back(markdown(edited), base)

    def claims(each):
        return [(claim.text, claim.author) for claim in each.claims]

    assert (claims(report), strays) == (claims(edited), ())
    untouched = [c.but(section=0) for c in report.claims if c.status != "unchecked"]
    assert set(untouched) <= {claim.but(section=0) for claim in base.claims}
    assert shape(handed_back(markdown(edited), edited)[0]) == shape(edited)


@PROPERTY
@given(edited_samples())
def test_any_edits_outlive_storage_and_an_edition_and_can_be_undone(samples):
    base, edited = samples
    assert Report.model_validate_json(edited.model_dump_json()) == edited
    assert text_of(carry(edited, base)) == text_of(edited)
    assert len({line.id for line in lines_of(edited)}) == len(lines_of(edited))
    undone = merged(edited, base, edited, new_ids(edited), as_it_was=True).report
    assert shape(undone) == shape(with_lines(base, lines_of(base)))
    assert [(c.id, c.author) for c in undone.claims] == [(c.id, c.author) for c in base.claims]
