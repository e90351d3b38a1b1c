"""Saves a release's commands, its database, what it exported, and the histories of its runs.

    python -m tests.upgrades.record VERSION

Run it once for each release. Every later release must still open what it saves.
"""

import gzip
import json
import socket
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from typer.main import get_command

from benchmarks import harness
from masthead import programs
from starter import entry
from tests.reading.files import pdf, words
from tests.runs.world import TOPIC, World, pages, section_of

SAVED = Path(__file__).parent / "saved"
_OF_THE_MACHINE = {"identity", "stackTrace", "workerInstanceKey"}


def act_out(masthead, world):
    """Between them, these take every workflow down its main branches."""
    run = ["run", TOPIC, "--sections", 2, "--words", 200, "--format", "md"]
    (masthead.folder / "aldby.txt").write_text(pages()[0].text[:1500])

    masthead(*run, "--id", "finished", "--approve", "--docs", "aldby.txt", "--project", "lake")
    masthead("approve", "finished", "--feedback", "Add the ferry.")
    masthead("approve", "finished")
    masthead("ask", "finished", f"Who ran the ferry on {TOPIC}?")
    masthead("redo", "finished", "1", "Say more about the quarry")
    masthead("refresh", "finished", "--every", "7d")
    masthead.refresh_now("finished")
    harness.wait_for(lambda: len(masthead.sql("SELECT 1 FROM reports")) == 3, "the refresh")
    masthead("memory", "add", "Give sums in crowns.")

    work_by_hand(masthead, run)

    def reject(reply, user):
        objections = [{"sentence": None, "problem": "It is wrong."}]
        rejection = {"verdict": "reject", "objections": objections}
        return rejection if section_of(user) == "Origins" else reply

    def investigate(reply, user):
        return reply | {"ruling": "investigate", "query": f"{TOPIC} quarry"}

    world.script |= {"review": reject, "arbitrate": investigate}
    masthead(*run, "--id", "disputed", "--depth", "deep", "--deadline", "1h")
    harness.quiet(masthead)

    def spoil_the_key(reply, user):
        world.faults(rates={"chat": {"401": 1}})
        return reply

    world.script = {"draft": spoil_the_key}
    masthead(*run, "--id", "parked", "--fresh", "--sections", 1)
    masthead("resume", "parked")


def work_by_hand(masthead, run):
    """What only the user could make again: an edited memo with its original, and a mended grid."""
    leases = masthead.folder / "leases"
    leases.mkdir()
    for page, rent in zip(pages(), (1200, 950), strict=False):
        lease = f"The monthly rent of the {page.id} boatyard is ${rent}. "
        printed = textwrap.fill(lease + " ".join(page.text.split("\n\n")[:4]), 80)
        (leases / f"{page.id}.pdf").write_bytes(pdf(words(printed)))
    masthead(*run, "--id", "edited", "--shape", "memo", "--docs", leases, "--no-web")
    first = masthead.report("edited")["claims"][0]["id"]
    masthead("edit", "edited", "We ought to renew both leases in spring.", "--after", first)
    masthead("ask", "edited", "What is the monthly rent of the Brenn boatyard?")
    rent = "Rent (number): What is the monthly rent?"
    masthead("grid", "--id", "leases", "--docs", leases, "--column", rent)
    masthead("correct", "leases", "Brenn.pdf", "Rent", "975")


def exports_of(masthead):
    """`report.json` of every version, and `grid.json`."""
    found = {"reports": [], "grids": []}
    for run_id, version in masthead.sql("SELECT run_id, version FROM reports ORDER BY 1, 2"):
        masthead("export", run_id, "--version", version, "--format", "md")
        found["reports"].append(masthead.report(run_id))
    for path in masthead.folder.glob("outputs/*/grid.json"):
        found["grids"].append(json.loads(path.read_text()))
    return json.dumps(found)


def anonymous(node):
    if isinstance(node, dict):
        return {k: anonymous(v) for k, v in node.items() if k not in _OF_THE_MACHINE}
    return [anonymous(item) for item in node] if isinstance(node, list) else node


def histories_of(masthead):
    return json.dumps(
        [
            {"id": history.workflow_id, "history": anonymous(history.to_json_dict())}
            for history in masthead.histories()
        ]
    )


def dump_of(masthead):
    pg_dump = programs.ensure("postgres") / "bin" / "pg_dump"
    options = ["--inserts", "--no-owner", "--exclude-table-data=workers"]
    dump = subprocess.check_output([pg_dump, *options, masthead.stack.ensure_database()], text=True)
    # Lines that begin with a backslash are for psql alone.
    return "\n".join(line for line in dump.splitlines() if not line.startswith("\\"))


def record(folder, act, files):
    if any((folder / name).exists() for name in files):
        return
    world = World()
    world.draws_lessons = True
    with (
        tempfile.TemporaryDirectory() as scratch,
        harness.installation(scratch, world.environment() | {"EMBEDDING": "none"}) as masthead,
    ):
        act(masthead, world)
        for name, read in files.items():
            text = read(masthead).replace(f"@{socket.gethostname()}", "@host")
            (folder / name).write_bytes(gzip.compress(text.replace(scratch, "/notes").encode()))


def spellings(parameter):
    if parameter.opts[0][0] == "-":
        return [*parameter.opts, *parameter.secondary_opts]
    return [parameter.metavar if parameter.required else f"[{parameter.metavar}]"]


def commands(command=None, name="masthead"):
    """A line for each command, with its arguments and options."""
    command = command or get_command(entry.program.app)
    words = [word for each in command.params for word in spellings(each)]
    yield " ".join([f"{name}:", *words])
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def main(version):
    folder = SAVED / version
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "commands.txt").write_text("".join(f"{line}\n" for line in commands()))
    files = {
        "histories.json.gz": histories_of,
        "exports.json.gz": exports_of,
        "database.sql.gz": dump_of,
    }
    record(folder, act_out, files)


if __name__ == "__main__":
    main(sys.argv[1])
