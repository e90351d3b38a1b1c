"""A report that cites a tool of a real MCP server."""

import json
import re
import subprocess
import sys

from tests.sources import mcp_server

KEY = "opensesame"


def test_an_allowed_tool_is_cited_and_its_key_is_kept_nowhere(masthead, world):
    masthead.configure(
        f'[mcp.fishery]\ncommand = "{sys.executable}"\nargs = ["{mcp_server.__file__}"]\n'
        'env = { FISHERY_KEY = "${FISHERY}" }\ntools = ["catches"]'
    )

    def choose(reply, user):
        fish = "perch" if "Try perch" in user else "pike"
        calls = {"fishery.catches": json.dumps({"fish": fish}), "fishery.erase": "{}"}
        return reply | {
            "actions": [{"tool": "mcp", "name": n, "input": text} for n, text in calls.items()]
        }

    def draft(reply, user):
        label = re.findall(r"^\[\d+\]", user.partition("48213")[0], re.M)[-1]
        return f"The perch catch of 1931 was 48,213 tonnes {label}. {reply}"

    world.script |= {"tools": choose, "draft": draft}

    result = masthead.run(sections=1, settings={"FISHERY": KEY})

    assert result.code == 0, result.err
    report = masthead.report()
    claim = next(claim for claim in report["claims"] if "48,213" in claim["text"])
    passage = next(p for p in report["passages"] if p["id"] == claim["passages"][0])
    source = next(s for s in report["sources"] if s["id"] == passage["source"])
    assert (claim["status"], source["query"]) == ("supported", 'fishery.catches(fish="perch")')
    assert "Tonnes landed" in world.asked("tools")[0]
    assert "erase" not in world.asked("tools")[0]
    assert not (masthead.folder / "erased").exists()

    def files_with(text):
        """Postgres's and Temporal's write-ahead logs are in the home, as is the worker's log."""
        return subprocess.run(["grep", "-rlF", text, masthead.home], capture_output=True).stdout

    assert files_with("has no records of pike")
    assert not files_with(KEY)
    assert KEY not in json.dumps([report, world.prompts, result.err])
