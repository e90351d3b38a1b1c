"""Saves a release's histories and database, which every later release must still take up.

    python -m tests.upgrades.record VERSION

Run it once for each release. Never change or remove what an earlier one saved.
"""

import gzip
import json
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import harness
from masthead import programs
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
    for schedule in ("refresh/finished", "masthead-upkeep"):
        masthead.temporal(lambda client, name=schedule: client.get_schedule_handle(name).trigger())
    harness.wait_for(lambda: len(masthead.sql("SELECT 1 FROM reports")) == 3, "the refresh")
    masthead("memory", "add", "Give sums in crowns.")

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


def anonymous(node):
    if isinstance(node, dict):
        return {k: anonymous(v) for k, v in node.items() if k not in _OF_THE_MACHINE}
    return [anonymous(item) for item in node] if isinstance(node, list) else node


def main(version):
    folder, world = SAVED / version, World()
    folder.mkdir(parents=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        harness.installation(scratch, world.environment() | {"EMBEDDING": "none"}) as masthead,
    ):
        act_out(masthead, world)
        histories = [
            {"id": history.workflow_id, "history": anonymous(history.to_json_dict())}
            for history in masthead.histories()
        ]
        pg_dump = programs.ensure("postgres") / "bin" / "pg_dump"
        options = ["--inserts", "--no-owner", "--exclude-table-data=workers"]
        dump = subprocess.check_output(
            [pg_dump, *options, masthead.stack.ensure_database()], text=True
        )
    # Lines that begin with a backslash are for psql alone.
    sql = "\n".join(line for line in dump.splitlines() if not line.startswith("\\"))
    for name, text in {"histories.json.gz": json.dumps(histories), "database.sql.gz": sql}.items():
        text = text.replace(f"@{socket.gethostname()}", "@host").replace(scratch, "/notes")
        (folder / name).write_bytes(gzip.compress(text.encode()))


if __name__ == "__main__":
    main(sys.argv[1])
