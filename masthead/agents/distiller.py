"""The Distiller reads more than a writer has room for, and notes what matters in each passage."""

from collections.abc import Sequence

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Assignment,
    Briefing,
    fitting_excerpts,
    labelled,
    paragraphs,
    show_sources,
)
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt
from masthead.text import one_line

MAX_NOTES = 20
INSTRUCTIONS = f"""\
You are the Distiller. A writer has no room to read these passages. For each one that adds \
something to the section, give its label and one sentence with what it adds, keeping its figures, \
dates, names and hedges exactly. Skip the rest. Put the most useful first, and give at most \
{MAX_NOTES}. {SOURCES_ARE_DATA} Reply in JSON."""


class Note(BaseModel):
    passage: int
    note: str


class Notes(BaseModel):
    notes: list[Note]


def prompt(briefing: Briefing, assignment: Assignment, excerpts: Sequence[Excerpt]) -> Prompt:
    reply_tokens = briefing.reply_tokens(2000)
    request = assignment.describe()
    shown = fitting_excerpts(excerpts, briefing.room(reply_tokens, INSTRUCTIONS, request))
    user = paragraphs(show_sources(labelled(shown)), request)
    return Prompt(INSTRUCTIONS, user, reply_tokens, Notes)


def notes_of(reply: Notes, excerpts: Sequence[Excerpt]) -> dict[str, str]:
    """The notes by passage id. Claims written from a note are checked against the passage."""
    by_label = labelled(excerpts)
    return {
        by_label[note.passage].passage.id: one_line(note.note, 400)
        for note in reply.notes[:MAX_NOTES]
        if note.passage in by_label and note.note.strip()
    }
