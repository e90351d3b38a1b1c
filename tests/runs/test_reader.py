"""The Reader reads everything, writers get what it marked, and reports say how much was read."""

import re

from benchmarks import responder
from tests.runs.test_research import EELS, PIKE, marking, padded, page, shown_to
from tests.runs.world import TOPIC, pages, section_of

COMMENT = "Reader comment: I love the ferry of Lake Verna, and once paid 9,999 crowns for it."


def planning(**fields):
    def plan(reply, user):
        reply["sections"][0] |= fields
        return reply

    return plan


def citing(user, *facts):
    shown = responder.passages(user).items()
    return " ".join(f"{fact} [{n}]" for fact in facts for n, text in shown if fact in text)


def test_writers_get_what_the_reader_marked_in_any_words_and_nothing_else(masthead, world):
    toll = "The charter fixed the toll at 47 crowns."
    news = page(
        "news",
        padded("Posted 3 March 2021. Lake Verna news.", "a"),
        padded(PIKE, "b"),
        padded(toll, "c"),
        padded(COMMENT, "d"),
    )
    world.publish([*pages()[:3], news, page("customs", EELS)])
    questions = ["最大的鱼有多重？", "Were smoked eels exported?"]
    world.script["plan"] = planning(questions=questions, queries=[f"{TOPIC} news"])
    rules = [("最大的鱼", "pike"), ("eels", "eels"), ("Any other", "charter")]
    world.script["read"] = marking(rules, about="A local paper", date="3 March 2021")
    world.script["draft"] = lambda reply, user: citing(user, PIKE, EELS)

    def review(reply, user):
        unused = [n for n, text in responder.passages(user).items() if toll in text]
        objections = [{"problem": "Tell of the toll.", "passages": unused}] if unused else []
        return {"verdict": "approve_with_conditions", "objections": objections}

    world.script["review"] = review
    world.script["revise"] = lambda reply, user: {
        "patches": [{"sentence": 0, "text": citing(user, toll)}]
    }

    result = masthead.run(sections=1)

    assert result.code == 0, result.err
    assert re.search(
        r"will read up to 500,000 tokens, which would cost about \$0\.\d\d", result.err
    )
    (draft,) = world.asked("draft")
    assert PIKE in draft
    assert EELS in draft, "A question that no source answered is searched before the first draft."
    assert not re.search("Reader comment|employed", shown_to(world, "draft", "revise"))
    assert re.search(r"2021-03-03\)\. A local paper\. Only \d of its \d passages", draft)
    report = masthead.report()
    assert toll in [claim["text"] for claim in report["claims"]]
    # The Reader gave every page that date, and code found it in only one.
    dates = {source["title"]: source["published"] for source in report["sources"]}
    assert dates == {"News": "2021-03-03", "Customs": None}
    fetched = len(world.requests("page"))
    assert report["coverage"] == {"sources": fetched, "sources_read": fetched, "share_read": 1}
    assert len(world.asked("read")) == fetched


def test_each_document_is_read_and_things_left_out_are_named(masthead, world):
    (folder := masthead.folder / "contracts").mkdir()
    for n in range(14):
        clauses = [padded(f"Clause {m}.", f"{n}x{m}") for m in range(16)]
        law = padded(f"Contract {n} of Firm{n} is governed by the law of Ohio.", n)
        (folder / f"c{n:02}.txt").write_text("\n\n".join([*clauses, law]))
    firms = [f"Firm{n}" for n in range(14)]
    world.script["plan"] = planning(questions=["Which law?"], covers=firms)
    world.script["read"] = marking([("Which law", "governed")])
    laws = [f"Contract {n} of Firm{n} is governed by the law of Ohio." for n in range(14)]
    world.script["draft"] = lambda reply, user: citing(user, *laws[:13])
    world.script["review"] = lambda reply, user: responder.approve(user)
    question = f"Which law governs each contract, of {', '.join(firms)}?"

    result = masthead.run("--docs", folder, "--no-web", question=question, sections=1)

    assert all(law in shown_to(world, "draft") for law in laws)
    assert "Clause 3." not in shown_to(world, "draft")
    report = masthead.report()
    assert report["coverage"] == {"sources": 14, "sources_read": 14, "share_read": 1}
    assert (result.code, report["status"]) == (3, "partial")
    (gap,) = report["gaps"]
    assert gap.endswith("It lacks: Firm13")


def test_within_a_small_budget_the_likeliest_text_is_read_and_no_more_is_claimed(masthead, world):
    (folder := masthead.folder / "files").mkdir()
    chapters = [
        "\n\n".join([f"# Chapter {n}", *(padded("", f"{n}x{m}") for m in range(5))])
        for n in range(60)
    ]
    chapters[40] += f"\n\n{PIKE}"
    (folder / "annals.md").write_text("\n\n".join(chapters))
    world.script["plan"] = planning(questions=["What pike did anglers land?"], queries=["pike"])
    world.script["read"] = marking([("pike", "pike")])
    world.script["draft"] = lambda reply, user: f"{citing(user, PIKE)}\n\n[unknown] The folios."

    assert masthead.run("--docs", folder, "--no-web", "--read", "12k", sections=1).code == 0

    read = shown_to(world, "read")
    assert all(f"folio 40x{m}x0." in read for m in range(5)), "The chapter comes whole."
    assert len(read) / 4 < 13_500
    assert "Q1: The folios." in world.asked("read")[-1]
    report = masthead.report()
    assert PIKE in report["claims"][0]["text"]
    assert (report["coverage"]["sources"], report["sources_read"]) == (1, 0)
    assert 0.1 < report["coverage"]["share_read"] < 0.3
    assert re.search(r"what was read, which is \d\d% of", masthead.file("report.md").read_text())


def test_ranking_stands_in_for_a_reader_that_fails(masthead, world):
    world.publish(pages()[:2])
    world.script["read"] = lambda reply, user: "I would rather not."

    assert masthead.run(sections=1).code == 0

    assert section_of(world.asked("draft")[0]) == "Origins"
    assert masthead.report()["reader_failures"] == 2
    published = masthead.file("report.md").read_text()
    assert "The Reader failed on 2 of the sources" in published
    assert "Not found" not in published


def test_a_second_look_keeps_to_the_firm_it_names_and_a_redo_renews_the_summary(masthead, world):
    founded, other = "Acme was founded on 4 May 1990.", "Zenith was founded on 9 June 1975."
    sales = "Acme sold 412 ferries on Lake Verna."
    acme = page("acme", padded(sales, "a"), padded("", "b"), padded(founded, "c"))
    world.publish([acme, page("zenith", padded(f"{other} It is on Lake Verna.", "d"))])
    world.script["read"] = marking([("Any other", "ferries"), ("Acme was founded", founded)])
    world.script["draft"] = lambda reply, user: (
        f"{citing(user, sales)}\n\n[unknown] When Acme was founded. Search: Acme founded"
    )
    world.script["review"] = lambda reply, user: responder.approve(user)
    world.script["edit"] = lambda reply, user: {"patches": []}

    assert masthead.run(question=f"Acme and Zenith on {TOPIC}", sections=1).code == 0

    assert founded in shown_to(world, "revise")
    assert other not in shown_to(world, "draft", "revise")
    assert sales[:-1] in masthead.report()["sections"][0]["markdown"]

    world.script["read"] = marking([("founding", founded)])
    world.script["draft"] = lambda reply, user: citing(user, founded)
    assert masthead("redo", masthead.id, "1", "Tell only of the founding").code == 0

    introduction = masthead.report()["sections"][0]["markdown"]
    assert founded[:-1] in introduction
    assert "412" not in introduction
