"""Research finds what is there, and says "not found" only after it has looked."""

import re

import pypdfium2

from benchmarks import harness, responder
from benchmarks.rig.corpus import Doc
from tests.runs.replaying import replay
from tests.runs.world import TOPIC, body, pages, section_of

PIKE = "Anglers landed a pike of 19 kilograms at the weir in 1951."
EELS = "Smoked eels were exported in barrels to Bruges until 1902."


def page(name, *paragraphs, title=""):
    return Doc(name, f"{name}.example", title or name.title(), "\n\n".join(paragraphs))


def padded(sentence, tag):
    """A paragraph that is long enough to be a passage of its own."""
    return f"{sentence} " + " ".join(f"Clerk {tag}{n} signed folio {tag}x{n}." for n in range(16))


def marking(rules, *, keeps_its_own=False, **fields):
    """A Reader that marks, for a question with the first words, passages with the second."""

    def read(reply, user):
        marks = [
            {"q": int(number), "p": [n for n, t in responder.passages(user).items() if text in t]}
            for number, question in re.findall(r"^Q(\d+): (.*)$", user, re.M)
            for words, text in rules
            if words in question
        ]
        return reply | fields | {"marks": marks + reply["marks"] * keeps_its_own}

    return read


def leaving_open(*lines):
    def draft(reply, user):
        return reply.partition("[unknown]")[0] + "\n".join(lines)

    return draft


def shown_to(world, *labels):
    return "\n".join(responder.block(u, "sources") for each in labels for u in world.asked(each))


def test_what_a_draft_calls_missing_is_sought_in_the_pages_read_and_on_the_web(masthead, world):
    aldby, *others = pages()
    # The pike is in a page that the survey reads. The eels are in one that no planned query finds.
    aldby = Doc(aldby.id, aldby.host, "Notes", f"{aldby.text}\n\n{padded('', 'a')}\n\n{PIKE}")
    world.publish([aldby, *others, page("customs", EELS)])
    world.script["draft"] = leaving_open(
        "No source gives the weight of the pike that anglers landed.\n",
        "[unknown] Where the catch was sold. Search: smoked eels exported",
        "[unknown] No source gives the salinity. Search: salinity psu",
    )

    def revise(reply, user):
        patches = []
        for word, fact in (("pike", PIKE), ("catch", EELS)):
            line = re.search(rf"^S(\d+): \[unknown\].*{word}", user, re.M)
            for label, text in responder.passages(user).items():
                if line and fact in text:
                    patches.append({"sentence": int(line[1]), "text": f"{fact} [{label}]"})
        return {"patches": patches}

    world.script["revise"] = revise
    world.script["read"] = marking([("catch", "eels")], keeps_its_own=True)

    result = masthead.run(sections=1)

    report = masthead.report()
    assert PIKE not in shown_to(world, "draft")
    told = " ".join(c["text"] for c in report["claims"] if c["status"] == "supported")
    assert PIKE in told
    assert EELS in told
    assert (result.code, report["status"]) == (0, "complete")
    assert (report["limits"], report["searches"]) == (["The salinity."], ["salinity psu"])
    assert report["sources_read"] == len(world.requests("page"))
    assert [r["label"] for r in world.requests("search")].count("salinity psu") == 1
    published = masthead.file("report.md").read_text().lower()
    assert f"not found in the {report['sources_read']} sources read" in published
    assert "salinity psu" in published
    assert "no source" not in published
    assert len(world.asked("revise")) == 1


def test_a_section_is_looked_for_everywhere_before_it_is_left_out(masthead, world):
    world.publish([*pages(), page("customs", EELS), page("weir", PIKE)])

    def plan(reply, user):
        reply["sections"][0] |= {"queries": ["qqq"], "questions": ["Were smoked eels exported?"]}
        reply["sections"][1] |= {"queries": [TOPIC], "questions": [TOPIC]}
        return reply

    def draft(reply, user):
        if section_of(user) == "Development" and PIKE not in user:
            return "[unknown] The record catch. Search: anglers pike weir"
        fact = PIKE if section_of(user) == "Development" else EELS
        return next(f"{fact} [{n}]" for n, t in responder.passages(user).items() if fact in t)

    world.script |= {"plan": plan, "draft": draft}

    assert masthead.run("--depth", "quick", "--share", TOPIC, question="Zzyzx").code == 0

    report = masthead.report()
    eels, pike = (section["markdown"] for section in body(report))
    assert EELS[:-1] in eels
    assert PIKE[:-1] in pike


def test_a_quick_run_searches_only_for_what_the_survey_lacks(masthead, world):
    world.publish([*pages(), page("customs", EELS)])
    world.faults(rates={"search": {"429": 1}})  # Until the Editor has planned without it.

    def plan(reply, user):
        world.faults()
        reply["sections"][0] |= {"queries": ["Lake Verna ferry"], "questions": ["Lake Verna ferry"]}
        reply["sections"][1] |= {"queries": ["smoked eels"], "questions": ["smoked eels"]}
        return reply

    world.script["plan"] = plan

    assert masthead.run("--depth", "quick", formats="pdf").code == 0

    assert not shown_to(world, "plan").strip()
    searched = [request["label"] for request in world.requests("search")]
    assert "smoked eels" in searched
    assert "Lake Verna ferry" not in searched
    assert EELS in shown_to(world, "draft")
    assert not world.asked("edit")
    pdf = pypdfium2.PdfDocument(masthead.file("report.pdf"))
    printed = "".join("".join(sheet.get_textpage().get_text_range() for sheet in pdf).split())
    assert all("".join(c["text"].split())[:20] in printed for c in masthead.report()["claims"])


def test_by_ranking_each_side_has_its_share_with_what_completes_it_and_no_chaff(masthead, world):
    toll = "The ferry toll of Zelm on Lake Verna was fixed by the charter."
    figure = "It came to 47 crowns, except in winter."
    works = " ".join(
        f"Berg, A., & Lind, K. (19{n}0). Ferry toll of Zelm, Lake Verna. Tolls, 4({n}), 1{n}-99."
        for n in range(5)
    )
    busy = [
        page(f"aldby{n}", *(padded("Aldby's ferry toll on Lake Verna rose.", f"{n}t{m}")
                            for m in range(8)), title="Aldby ferry toll on Lake Verna")
        for n in range(6)
    ]  # fmt: skip
    walls = [
        page("wall", "Verify you are human to read on the Zelm ferry toll of Lake Verna."),
        page("gone", "Zelm ferry toll on Lake Verna.", title="Page not found"),
    ]
    zelm = page("charter", padded(toll, "b"), padded(figure, "c"), padded("", "d"), works)
    world.publish([*busy, *walls, zelm])

    def plan(reply, user):
        question = "What is the ferry toll on Lake Verna?"
        asked = {"questions": [question], "covers": ["Aldby", "Zelm"], "queries": [question]}
        reply["sections"][0] |= asked
        return reply

    world.script["plan"] = plan

    asked = "Summarize the notable ferry tolls of Lake Verna"
    assert masthead.run("--read", 0, question=asked, sections=1).code == 0

    searches = [request["label"] for request in world.requests("search")]
    assert any(query.startswith("Zelm") for query in searches)
    shown = shown_to(world, "draft")
    assert "Aldby's ferry toll" in shown
    assert shown.index(toll) < shown.index(figure)
    assert not re.search("Berg, A|human|Page not found", shown_to(world, "draft", "revise"))
    skipped = {each["name"].rpartition("/")[2] for each in masthead.report()["skipped"]}
    assert skipped == {"wall", "gone"}


def test_documents_that_fit_are_read_whole_with_their_dates_and_cited_by_file(masthead, world):
    (folder := masthead.folder / "files").mkdir()
    filing = f"{pages()[0].text}\n\n{pages()[1].text}"[:12_500] + f"\n\n{PIKE}"
    (folder / "filing.txt").write_text(filing)
    for year, rule in ((2021, "may"), (2024, "may not")):
        text = f"# Ferry rules\n\nEffective 1 March {year}\n\nDogs {rule} ride the Verna ferry."
        (folder / f"rules-{year}.md").write_text(text)
    (folder / "fares.csv").write_text("pier,fare\nAldby,4\nBrenn,6\n")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 nothing more")
    (folder / "film.mov").write_bytes(b"moov")

    assert masthead.run("--docs", folder, "--no-web").code == 0

    report = masthead.report()
    assert all((folder / each["file"]).is_file() and not each["url"] for each in report["sources"])
    assert [skipped["name"] for skipped in report["skipped"]] == ["broken.pdf", "film.mov"]
    assert "broken.pdf" in masthead.file("report.md").read_text().partition("## Origins")[0]
    assert not world.requests("search")
    means = responder.block(world.asked("plan")[0], "means")
    assert "There is no web search" in means
    assert re.search(r"rules-2024.md, 2024-03-01", means)
    assert re.search(r"SQL.*fare", means, re.S)
    assert len(world.asked("draft")) == 2
    for user in world.asked("draft"):
        whole = " ".join(responder.passages(user).values())
        assert " ".join(filing.split()) in whole
        assert re.search(r"2021-03-01\)\n.*Dogs may ride", user)
        assert re.search(r"2024-03-01\)\n.*Dogs may not ride", user)
        assert f"Today is {report['date']}" in user


def test_the_editor_plans_again_once_after_the_first_reading(masthead, world):
    flaw, reading = "The lake has no dam.", "The lake has no dam, so this is about its ferries."

    def plan(reply, user):
        if flaw in user:
            reply["sections"][0]["heading"], reply["reading"] = "Ferries", reading
        return reply

    world.script |= {"plan": plan, "reconsider": lambda reply, user: {"flaw": flaw}}

    assert masthead.run(question=f"The dam of {TOPIC}", sections=1).code == 0

    (asked,) = world.asked("reconsider")
    assert responder.passages(asked)
    report = masthead.report()
    assert (report["sections"][1]["heading"], report["reading"]) == ("Ferries", reading)
    assert reading in masthead.file("report.md").read_text()


def test_a_deep_run_sees_what_it_found_follows_links_and_continues_as_new(masthead, world):
    weir = page("weir", PIKE)
    index = page("index", f"Quokka studies are listed at {world.url}{weir.path} for scholars.")
    world.publish([*pages(), index, weir])
    made_up = f"{world.url}/web/made.up/address?q=secret"

    def choose(reply, user):
        turn = len(world.asked("tools"))
        links = re.findall(r"^Links:\n- (\S+)", user, re.M)
        actions = {
            1: [("search", "quokka studies"), ("read", made_up), ("calculate", "120 * 3")],
            2: [("read", link) for link in links],
            3: [("library", "anglers pike")],
        }.get(turn, [("search", f"{TOPIC} {turn}{n}") for n in range(4)])
        listed = [{"tool": tool, "name": "", "input": text} for tool, text in actions]
        return {"open": ["What did anglers land?"], "actions": listed}

    world.script["tools"] = choose

    world.script["read"] = marking([("Any other", ".")])  # More than the writer has room for.
    narrow = {"MASTHEAD_CONTEXT_WINDOW": "20000"}

    assert masthead.run("--depth", "deep", sections=1, settings=narrow).code == 0

    turns = world.asked("tools")
    assert "perspectives" in world.asked("plan")[0]
    assert re.search(r'"quokka studies":\n- Index \(index.example\): .*are listed', turns[1])
    assert "120 * 3 → 360" in turns[1]
    assert "- What did anglers land?" in turns[1]
    assert PIKE in responder.block(turns[2], "findings")
    assert not [r for r in world.ledger()["requests"] if "made.up" in (r["label"] or "")]
    assert world.asked("distil")
    # Its turns ran out in a later execution, which knew all that the first had done.
    continued = "ExecutionStatus = 'ContinuedAsNew'"
    harness.wait_for(
        lambda: masthead.histories(continued, of=masthead.id),
        "the first execution to be listed",
        10,
    )
    assert len(turns) == 12
    assert "120 * 3 → 360" in turns[-1]
    assert "Section" in replay(masthead, of=masthead.id)
    assert PIKE in shown_to(world, "draft")
    assert world.repeated() == 0


def test_follow_ups_see_the_report_and_search_for_what_they_ask(masthead, world):
    aldby, *others = pages()
    aldby = Doc(aldby.id, aldby.host, aldby.title, f"{aldby.text}\n\n{padded('', 'a')}\n\n{PIKE}")
    toll = "Dredging cost 640 guilders each spring, paid from tolls."
    world.publish([aldby, *others, page("customs", EELS), page("ledger", toll)])
    assert masthead.run(sections=1).code == 0
    told = masthead.report()["claims"][0]["text"]
    assert toll not in shown_to(world, "draft", "revise")

    def answer(reply, user):
        fact = PIKE if "pike" in section_of(user) else EELS
        labels = [label for label, text in responder.passages(user).items() if fact in text]
        return f"{fact} [{labels[0]}]" if labels else "[unknown] Who bought it. Search: smoked eels"

    world.script["draft"] = answer
    world.script["read"] = marking([("Who bought it", "eels")], keeps_its_own=True)
    answered = masthead("ask", masthead.id, "How heavy was the pike anglers landed?")
    assert answered.code == 0, answered.err
    assert PIKE[:-1] in answered.out
    assert "[1]" in answered.out
    assert told in responder.block(world.asked("draft")[-1], "findings")
    assert EELS[:-1] in masthead("ask", masthead.id, "Who bought the catch of Lake Verna?").out

    del world.script["draft"]
    assert masthead("redo", masthead.id, "1", "add the dredging costs").code == 0
    assert toll in world.asked("draft")[-1]
