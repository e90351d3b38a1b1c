"""Masthead replaces only files that it wrote and that nobody has changed since."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from masthead.models.outline import Outline, SectionPlan
from masthead.publishing.output_folder import Origin, OutputFolder
from starter.cli import outlines
from starter.cli.delivery import Delivery
from tests.upgrades.releases import RELEASES, saved


def names(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def test_an_edit_is_moved_aside_and_a_second_one_does_not_replace_the_first(
    masthead, run_id, published
):
    report = Path("outputs", run_id, "report.md")
    masthead("export", run_id)
    for command, kept in [("export", "yours"), ("resume", "yours-2"), ("watch", "yours-3")]:
        report.write_text(f"Before {command}")
        result = masthead(command, run_id)
        assert result.code == 0 and f"report.{kept}.md" in result.err
        assert report.with_name(f"report.{kept}.md").read_text() == f"Before {command}"
        assert report.read_text() == "Second"
    assert "yours" not in masthead("export", run_id, "--version", 1).err
    assert len(masthead("status", run_id, "--json").json["files"]) == 2


def test_an_edit_keeps_its_evidence_when_a_new_version_arrives(masthead, run_id, published):
    masthead("export", run_id, "--out", "o", "--version", 1, "--paper", "letter")
    report, evidence = Path("o/report.md"), Path("o/report.json").read_bytes()
    report.write_text(report.read_text().replace("The Moon causes", "Wind causes", 1))

    masthead("export", run_id, "--out", "o", "--version", 1, "--paper", "letter")
    masthead("export", run_id, "--out", "o")

    assert Path("o/report.yours.json").read_bytes() == evidence
    assert "1 edited sentence" in masthead("render", "o/report.yours.md", "--format", "md").err


@pytest.mark.parametrize("command", ["export ID --out o", "render o/report.md"])
def test_the_users_own_file_is_kept(masthead, run_id, published, command):
    Path("o").mkdir()
    Path("o/report.md").write_text("# Mine\n\nText.")
    Path("o/report.html").write_text("My own page")
    Path("o/report.xlsx").write_text("My own sheet")

    result = masthead(*command.replace("ID", run_id).split(), "--format", "html")

    assert result.code == 0 and "report.yours.html" in result.err
    assert Path("o/report.yours.html").read_text() == "My own page"
    assert {"report.md", "report.xlsx"} < set(names("o"))


@pytest.mark.parametrize("written_by_an_earlier_release", [False, True])
def test_a_folder_holds_one_runs_files(masthead, run_id, published, written_by_an_earlier_release):
    masthead("export", run_id, "--out", "latest", "--format", "md,bib")
    if written_by_an_earlier_release:
        Path("latest/.masthead-files.json").unlink(missing_ok=True)
    Path("latest/report.bib").write_text("Edited")
    Path("latest/notes.txt").write_text("Mine")

    result = masthead("export", run_id, "--out", "latest", "--version", 1, "--format", "html")

    assert result.code == 0 and "report.md" in result.err
    assert names("latest") == ["notes.txt", "report.html", "report.json", "report.yours.bib"]


@pytest.mark.parametrize("release", RELEASES[:2])  # Later ones list their files in the folder.
def test_the_files_of_an_earlier_release_are_known(masthead, served, database_url, release):
    Path("latest").mkdir()
    with psycopg.connect(database_url) as old:
        old.execute(saved(release, "database.sql.gz"))
        first = "WHERE run_id = 'finished' AND version = 1"
        for format, data in old.execute(f"SELECT format, data FROM public.files {first}"):
            Path(f"latest/report.{format}").write_bytes(data)
        [report] = old.execute(f"SELECT report FROM public.reports {first}").fetchone()
        Path("latest/report.json").write_text(json.dumps(report))

    result = masthead("export", "disputed", "--out", "latest", "--format", "md")

    assert result.code == 0
    assert names("latest") == ["report.json", "report.md"]


def test_commands_that_save_at_the_same_moment_take_turns(tmp_path):
    def save(night):
        origin, folder = Origin(run_id=str(night)), OutputFolder(tmp_path, print)
        folder.write({"report.md": b"%d" % night, "report.pdf": b"%d" % night}, origin)

    with ThreadPoolExecutor(8) as commands:
        list(commands.map(save, range(24)))
    assert names(tmp_path) == ["report.md", "report.pdf"]


def test_another_reports_files_leave_but_never_a_file_that_was_given(masthead, run_id, published):
    masthead("export", run_id, "--out", "o", "--format", "md,docx,bib")
    Path("draft.md").write_text("# Draft\n\nText.")
    masthead("render", "draft.md", "--out", "o", "--format", "html", "--template", "o/report.docx")
    assert names("o") == ["report.docx", "report.html"]


def test_a_damaged_record_costs_no_file(masthead, run_id, published):
    masthead("export", run_id, "--out", "o")
    Path("o/.masthead-files.json").write_text('{"../gone": {"run": "x", "sha256": ""}, "a": 1')
    Path("o/report.md").write_text("Edited")
    assert masthead("export", run_id, "--out", "o").code == 0
    assert Path("o/report.yours.md").read_text() == "Edited"


def test_an_edited_outline_is_kept_when_it_is_offered_again(masthead):
    outline = Outline(title="Tides", sections=(SectionPlan(heading="Causes"),))
    outlines.offer("r", outline, Delivery(Path("o")))
    Path("o/outline.yaml").write_text("Edited")
    outlines.offer("r", outline, Delivery(Path("o")))
    outlines.offer("r", outline.but(title="Waves"), Delivery(Path("o")))
    assert names("o") == ["outline.yaml", "outline.yours.yaml"]
    assert Path("o/outline.yours.yaml").read_text() == "Edited"
