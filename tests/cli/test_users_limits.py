"""A limit that the user has set is never dropped with only a note."""

from pathlib import Path

import pytest

from masthead.errors import InputError
from masthead.models.brief import Brief
from memory.history import runs
from starter.mcp.tools import Tools


def test_no_web_does_not_resume_a_run_that_searches(masthead, run_id, stored):
    stored(runs.create, Brief(question="Why?"))
    stored(runs.set_status, "cancelled")
    Path("memo.txt").write_text("Text.")
    options = ["--id", run_id, "--no-web", "--docs", "memo.txt", "--detach"]

    result = masthead("run", "Why?", *options)

    assert result.code == 2 and "another --id" in result.err
    assert stored(runs.get).status == "cancelled"


@pytest.mark.parametrize(
    ("setting", "asked"),
    [
        ("web = false", {"web": True}),
        ("budget = 1", {"budget": 50}),
        ('domains = ["who.int"]', {"domains": ["example.org"]}),
        ('domains = ["who.int"]', {"domains": []}),
    ],
)
def test_an_assistant_cannot_lift_a_limit_of_the_settings(served, run_id, setting, asked):
    Path("masthead.toml").write_text(f"[run]\n{setting}")
    with pytest.raises(InputError, match=f"masthead.toml.*{next(iter(asked))}"):
        served(lambda session: Tools(session).start_research("Why?", **asked))
