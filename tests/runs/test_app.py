"""The operations alone, as a server calls them: many at once, in one session, printing nothing."""

import asyncio

import pytest

from masthead.settings.briefs import from_command_line
from memory.history.messages import Logged
from starter.app import notices
from starter.app.documents import Upload
from starter.app.errors import Conflict, NotFound
from starter.app.reports import answers, files, followups, stored
from starter.app.runs import control, inspection
from starter.app.runs.following import follow
from starter.app.runs.requesting import prepare_run
from starter.app.runs.starting import start
from starter.app.session import Session
from tests.runs.world import TOPIC, pages


async def test_a_whole_run_from_its_documents_to_its_deletion(masthead, world, capfd):
    run_id, (first, second, *_) = masthead.id, pages()
    paper = masthead.folder / "paper.txt"
    paper.write_text(first.text[:2000].replace("Aldby", "Oldmarsh"))
    upload = Upload("../../sent.txt", second.text[:2000].replace("Brenn", "Sentham").encode())
    options = from_command_line(
        question=TOPIC,
        sections=1,
        words=200,
        web=False,
        approve=True,
        formats="md",
        docs=paper.name,
    )

    async with Session(masthead.folder, masthead.environment) as session:

        async def begin(options):
            with notices.listening((heard := []).append):
                request = prepare_run(session, options, run_id=run_id, uploads=[upload])
                return (await start(session, request)).is_new, [each.text for each in heard]

        async def events(after=0):
            return [event async for event in follow(session, run_id, after=after)]

        starts = await asyncio.gather(*(begin(options) for _ in range(4)))
        assert [is_new for is_new, _ in starts].count(True) == 1
        assert all(("Found 2 documents to read." in heard) == new for new, heard in starts)
        with pytest.raises(Conflict):
            await begin(options.but(question="Another question"))

        assert (await events())[-1].run.status == "awaiting_approval"
        waiting = await inspection.status(session, run_id)
        assert waiting.remedy == "approve"
        await control.approve(session, run_id, outline_id=waiting.outline_id)
        *earlier, last = await events()
        assert last.run.status == "complete"
        said = [event for event in earlier if isinstance(event, Logged)]
        assert len(said) > 2 and said == (await inspection.log(session, run_id))[: len(said)]
        assert (await events(after=said[0].seq))[: len(said) - 1] == said[1:]

        report = await stored.get_report(session, run_id)
        assert {source.file for source in report.sources} <= {"paper.txt", "sent.txt"}
        assert any(claim.passages for claim in report.claims)
        assert b"Lake Verna" in await files.report_file(session, run_id, "md")
        assert (await files.report_file(session, run_id, "docx")).startswith(b"PK")

        paper.write_text(first.text[:2000].replace("Aldby", "Newmarsh"))
        drafted = len(world.asked("draft"))
        await followups.refresh(session, run_id)
        assert (await events())[-1].run.version == 2
        answer = await answers.ask(session, run_id, "Who borrowed crowns by Lake Verna?")
        assert answer.report.claims
        # A refresh also shows the writer its earlier text, which cannot be cited.
        citable = [
            each.partition("</sources>")[0].rpartition("<sources>")[2]
            for each in world.asked("draft")[drafted:]
        ]
        assert "Newmarsh" in citable[0] and "Newmarsh" in citable[-1]
        assert "Oldmarsh" not in "".join(citable)

        await control.delete(session, run_id)
        with pytest.raises(NotFound):
            await inspection.status(session, run_id)

    for table in masthead.tables():
        row = "encode(data, 'escape')" if table == "blobs" else "t::text"
        found = f"SELECT 1 FROM {table} t WHERE {row} ~ 'Oldmarsh|Newmarsh|Sentham'"
        assert not masthead.sql(found), table
    assert capfd.readouterr() == ("", "")
    assert not (masthead.folder / "outputs").exists()
