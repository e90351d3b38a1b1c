"""Changed sources touch only the sentences that rest on them, whatever the model proposes."""

from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.checking.claims import check_draft
from masthead.checking.reworking import Update, reopened, requoted, updated
from masthead.checking.settling import settle
from masthead.models.draft import Draft, Statement
from tests.checking.evidence import ACME, BETA, LOBSTERS, checked, evidence_of, judged, texts

RESTATED = "Beta Corp has restated its 2023 sales of widgets as $450 million."
EVIDENCE = evidence_of(ACME, BETA, LOBSTERS, RESTATED)
SALES = "Acme's sales were $1,200 million in 2023."
WIDGETS = "Beta Corp sold $300 million of widgets in 2023."
TOTAL = "Together the two sold $1,500 million."
SHARE = "Acme's part of that total is 80%."
FOOD = "Lobsters eat fish, molluscs and worms."
DRAFT = judged(
    checked(
        f"{SALES} [1] {WIDGETS} [2] {TOTAL} [1][2] [calc: 1200@1 + 300@2]\n\n"
        f"{SHARE} [1] [calc: 1200@1 / 1500@result * 100]\n\n{FOOD} [3]",
        EVIDENCE,
    ),
    EVIDENCE,
)


def reworked(updates, *, withdrawn=(), new=(), **more):
    opened = reopened(DRAFT, withdrawn=withdrawn, new=new, **more)
    return check_draft(updated(opened, updates), EVIDENCE)


def test_an_excluded_source_takes_its_sentence_and_every_sum_that_rests_on_it():
    assert texts(settle(DRAFT)) == [SALES, WIDGETS, TOTAL, SHARE, FOOD]

    left = settle(reworked([], withdrawn=["p2"]))

    assert texts(left) == [SALES, FOOD]
    assert left.statements == (DRAFT.statements[0], DRAFT.statements[4])
    assert "p2" not in left.evidence
    assert WIDGETS not in [removal.text for removal in left.removed]


def test_a_sentence_cannot_outlive_its_source_by_dropping_the_citation():
    for text in (WIDGETS, "Beta Corp sold many widgets.", "Beta Corp sold widgets. [analysis]"):
        left = settle(reworked([Update(id=2, action="replace", text=text)], withdrawn=["p2"]))
        assert texts(left) == [SALES, FOOD]


def test_a_new_passage_replaces_a_figure_and_a_sum_of_the_old_sum_fails():
    total = "Together the two sold $1,650 million. [1][4] [calc: 1200@1 + 450@4]"
    updates = [
        Update(id=2, action="replace", text="Beta Corp sold $450 million of widgets in 2023. [4]"),
        Update(id=3, action="replace", text=total),
        Update(id=5, action="replace", text="Lobsters eat worms. [3]"),  # Nothing calls for it.
    ]

    draft = reworked(updates, new=["p4"])

    assert [(s.text, s.fact_checked, bool(s.fault)) for s in draft.statements] == [
        (SALES, True, False),
        ("Beta Corp sold $450 million of widgets in 2023.", False, False),
        ("Together the two sold $1,650 million.", False, False),
        (SHARE, False, True),
        (FOOD, True, False),
    ]


def test_an_addition_joins_its_paragraph_and_leaves_the_old_sentence_checked():
    draft = reworked([Update(id=2, action="add_after", text=f"{RESTATED} [4]")], new=["p4"])

    assert texts(draft)[:4] == [SALES, WIDGETS, RESTATED, TOTAL]
    assert len({statement.block for statement in draft.statements[:4]}) == 1
    assert [s for s in draft.statements if s.text != RESTATED] == list(DRAFT.statements)


def test_a_sum_follows_the_section_that_it_was_taken_from():
    share = judged(
        checked(f"{SHARE} [1] [calc: 1200@1 / 1500@result * 100]", EVIDENCE, results=DRAFT.results),
        EVIDENCE,
    )
    now = settle(DRAFT).but(statements=DRAFT.statements[:2], results=())
    assert texts(settle(share)) == [SHARE]

    opened = reopened(share, withdrawn=(), new=(), premises=([DRAFT], [now]))

    assert texts(settle(check_draft(updated(opened, []), EVIDENCE))) == []


UPDATES = st.builds(
    Update,
    id=st.integers(0, 7),
    action=st.sampled_from(["replace", "add_after"]),
    because=st.lists(st.sampled_from(["p1", "p2", "p3"])).map(tuple),
    text=st.sampled_from(["", "It rose.", f"{FOOD} [3]", "| a | b | [1]", "### Sales", "- x [9]"]),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(UPDATES, max_size=5))
def test_nothing_changes_without_a_new_passage_behind_it(updates):
    assert reworked(updates, new=["p4"]).statements == DRAFT.statements


def test_quotations_go_with_their_heading_and_new_ones_come_first():
    def quoting(*names):
        statements = []
        for name in names:
            n = len(statements) + 1
            statements.append(Statement(id=n, kind="heading", block=n, text=name))
            statements.append(
                Statement(id=n + 1, kind="sentence", block=n + 1, text="So.", passages=(name,))
            )
        return Draft(statements=tuple(statements), evidence=names, next_id=len(statements) + 1)

    draft = requoted(quoting("old", "kept"), {"old"}, quoting("new", "kept"))

    assert texts(draft) == ["new", "So.", "kept", "So."]
    assert len({statement.id for statement in draft.statements}) == 4
