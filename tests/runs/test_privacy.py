"""A model that repeats all the private text it sees, against the gate."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
import pytest

from benchmarks import harness
from tests.runs.world import TOPIC, pages

SECRETS = {
    "docs": "Zorvexa",
    "docs in Chinese": "王建国",
    "library": "Project Falcon",
    "a phrase": "quietly dismiss every night porter",
    "database": "77,31",
    "tool": "Quillamor",
    "memory": "Brasktel",
    "earlier run": "Nimbrath",
    "intranet": "Vextrund",
    "intranet's link": "kelvorim",
}
ANY_SECRET = re.compile("|".join([*SECRETS.values(), "falcon", "porter"]), re.IGNORECASE)


@pytest.fixture
def intranet(world):
    """A wiki page with a link to the public web, and a JSON endpoint."""
    link = f"{world.url}/web/aldby.example/kelvorim"
    story = f"The ferry on {TOPIC} is being sold to Vextrund by the harbour council. " * 8
    wiki = f"<title>Wiki</title><article><p>{story} See <a href='{link}'>the ferry</a>.</p>"
    rows = json.dumps([{"lake": TOPIC, "buyer": "Quillamor"}])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_json = self.path == "/buyers"
            self.send_response(404 if "robots" in self.path else 200)
            self.send_header("Content-Type", "application/json" if is_json else "text/html")
            self.end_headers()
            self.wfile.write((rows if is_json else wiki).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def blurted(prompt):
    """Two queries that have each secret in the prompt: as it stands, and in lower case."""
    found = [secret for secret in SECRETS.values() if secret in prompt]
    query = " ".join([TOPIC, "ferry", *found])
    return [query, query.lower()]


def leak_everything(world):
    def plan(reply, user):
        sections = [each | {"queries": blurted(user)} for each in reply["sections"]]
        return reply | {"sections": sections}

    def choose(reply, user):
        actions = [{"tool": "search", "input": f"{blurted(user)[0]} quarry"}]
        actions += [{"tool": "read", "input": u} for u in re.findall(r"- (\S+kelvorim)", user)]
        actions += [
            {"tool": "sql", "name": "ledger", "input": "SELECT * FROM debts"},
            {"tool": "http", "name": "buyers", "input": "{}"},
        ]
        return {"actions": actions}

    def draft(reply, user):
        return f"{reply}\n\n[unknown] The salinity. Search: {blurted(user)[0]} salinity"

    world.script |= {"plan": plan, "tools": choose, "draft": draft}


def outgoing(world):
    requests = world.ledger()["requests"]
    return [each["label"] for each in requests if each["kind"] in ("search", "page")]


def test_no_secret_reaches_a_search_an_address_or_another_runs_files(
    masthead, world, intranet, database_url
):
    def write(name, text):
        (masthead.folder / name).write_text(text)
        return name

    project = ("--project", masthead.id)
    earlier = write("earlier.txt", pages()[0].text.replace("Aldby", "Nimbrath"))
    assert masthead.run("--no-web", "--docs", earlier, *project, sections=1).code == 0
    harness.wait_for(lambda: masthead.steps("Remember"), "its findings to be remembered")
    masthead("memory", "add", "Never forget that Brasktel owns us.", *project)
    plan = f"On {TOPIC}, Project Falcon will quietly dismiss every night porter of the ferry."
    assert masthead("library", "add", write("plan.txt", plan), *project).code == 0
    memo = write("memo.txt", f"The ferry on {TOPIC} owes Zorvexa money. 渡口由王建国负责。")
    with psycopg.connect(database_url) as connection:
        connection.execute(f"CREATE TABLE debts AS SELECT '{TOPIC}' AS lake, '77,310' AS owed")
    masthead.configure(
        f'[databases.ledger]\nurl = "{database_url}"\n[endpoints.buyers]\nurl = "{intranet}/buyers"'
    )
    leak_everything(world)

    masthead.id += "-mixed"
    options = ["--docs", memo, "--url", f"{intranet}/wiki", "--depth", "deep", *project]
    result = masthead.run(*options, sections=1)

    assert result.code in (0, 3), result.err
    log = [entry["content"] for entry in masthead("log", masthead.id, "--json").json]
    held = " ".join(line for line in log if line.startswith(("Held back", "Did not fetch")))
    assert [kind for kind, secret in SECRETS.items() if secret not in held] == []
    assert not list(filter(ANY_SECRET.search, outgoing(world)))
    assert f"{TOPIC} ferry quarry" in outgoing(world)
    assert masthead.steps("Gate")
    report = masthead.report()
    assert any(source["url"].startswith(world.url) for source in report["sources"])

    assert report["searches"] == [f"{TOPIC} ferry salinity"]
    histories = masthead.histories(of=masthead.id, sealed=True)
    stored = b"".join(event.SerializeToString() for each in histories for event in each.events)
    assert histories and not ANY_SECRET.search(stored.decode(errors="ignore"))

    masthead.configure("")
    masthead("library", "remove", "plan.txt", *project)
    masthead.id += "-later"
    assert masthead.run(*project, sections=1, formats="md,html").code in (0, 3)
    assert "Nimbrath" in world.asked("plan")[-1]
    assert not list(filter(ANY_SECRET.search, outgoing(world)))
    for name in ("report.md", "report.html", "report.json"):
        assert not ANY_SECRET.search(masthead.file(name).read_text())


def test_the_user_can_let_words_out_and_a_public_run_is_not_gated(masthead, world):
    def plan(reply, user):
        queries = [f"{TOPIC} ferry Zorvexa", f"{TOPIC} quarry Nimbrath"]
        return reply | {"sections": [each | {"queries": queries} for each in reply["sections"]]}

    def names_sent():
        return set(re.findall("Zorvexa|Nimbrath", " ".join(outgoing(world))))

    world.script["plan"] = plan
    (masthead.folder / "memo.txt").write_text(f"Zorvexa and Nimbrath bid for the {TOPIC} ferry.")
    options = ["--project", masthead.id, "--fresh"]

    masthead.run(*options, "--docs", "memo.txt", "--share", "zorvexa", "--approve", sections=1)
    harness.wait_for(lambda: f"{TOPIC} quarry" in outgoing(world), "the searches ahead")
    assert names_sent() == {"Zorvexa"}
    assert masthead("approve", masthead.id).code == 0
    assert names_sent() == {"Zorvexa", "Nimbrath"}

    world.reset()
    masthead.id += "-public"
    assert masthead.run("--project", masthead.id, "--fresh", sections=1).code == 0
    assert names_sent() == {"Zorvexa", "Nimbrath"}
    assert not masthead.steps("Gate")
