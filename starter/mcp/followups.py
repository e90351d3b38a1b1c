"""The tools that change a finished report's sources, and that keep its answers."""

from typing import Annotated

from pydantic import Field

from masthead.models.base import Frozen
from starter.app import errands
from starter.app.reports import answers, followups, sources
from starter.app.reports.answers import AnswerStatus
from starter.app.reports.sources import ReportSources, SourceRequest
from starter.app.session import Session
from starter.mcp import results

_SECTION = "A section's number or heading, introduction or conclusion."


class AskedQuestion(Frozen):
    run_id: str  # For get_report, get_evidence and insert_answer.
    question: str
    status: AnswerStatus


class AskedQuestions(Frozen):
    answers: list[AskedQuestion]


class FollowUpTools:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def redo_report(
        self,
        run_id: str,
        section: Annotated[str | None, Field(description=f"{_SECTION} To be rewritten.")] = None,
        instruction: Annotated[str | None, Field(description="How to rewrite it.")] = None,
        urls: Annotated[list[str] | None, Field(description="Pages to add as sources.")] = None,
        exclude: Annotated[
            list[str] | None, Field(description="Names from list_sources, or sites, to take away.")
        ] = None,
    ) -> results.Research:
        """Make a new version: rewrite a section, or add or exclude sources.

        Only the sentences that changed sources touch are reworked. Returns at once: poll
        get_research, then call diff_report.
        """
        changes = SourceRequest(urls=urls or (), exclude=exclude or ())
        await followups.redo(self._session, run_id, section, instruction, changes)
        return results.research(await errands.look(self._session, run_id))

    async def list_sources(self, run_id: str) -> ReportSources:
        """The sources that a report cites, and those that were added to it or excluded."""
        return await sources.list_sources(self._session, run_id)

    async def list_answers(self, run_id: str) -> AskedQuestions:
        """The questions that were asked of a report. Read one's answer with get_report."""
        return AskedQuestions(
            answers=[
                AskedQuestion(
                    run_id=errands.of_answer(run_id, each.id),
                    question=each.question,
                    status=each.status,
                )
                for each in await answers.list_answers(self._session, run_id)
            ]
        )

    async def insert_answer(
        self,
        run_id: Annotated[str, Field(description="The answer's, from ask_report or list_answers.")],
        section: Annotated[str, Field(description=_SECTION)],
    ) -> results.Research:
        """Put an answer at the end of a section of its report, as a new version."""
        report_id, _, answer_id = run_id.partition("~ask-")
        await answers.insert(self._session, report_id, answer_id, section)
        return results.research(await errands.look(self._session, report_id))
