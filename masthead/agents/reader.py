"""The Reader goes through one source with all the questions, and points at what answers them."""

from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Assignment,
    Briefing,
    fitting_excerpts,
    labelled,
    lines,
    paragraphs,
    show_sources,
)
from masthead.errors import Rejected
from masthead.models.evidence import Excerpt
from masthead.models.marks import Question, SourceNote
from masthead.models.prompt import Prompt
from masthead.ranking.things import query_about
from masthead.reading.metadata_dates import iso_date
from masthead.text import estimate_tokens, one_line

INSTRUCTIONS = f"""\
You are the Reader. You get the questions that a report must answer, and one source, or part of \
one, as numbered passages. The writers will see only the passages that you mark, so a fact that \
you pass over is lost to them. The source and the questions may be in different languages.

- about: what the source is and whose, in at most 15 words: "Acme's annual report for 2023".
- date: the day on which the source says that it was published (or else updated, or signed), \
copied exactly. Leave it empty if none is shown. The date of an event that it tells of is not \
its own.
- marks: for each question (q) that the source helps with, the numbers of the passages (p) that \
do, the best first. A partial answer counts, as do an input to a calculation and evidence against. \
Add a passage that is needed to understand one, such as a unit, a definition or an exception.

A question that names a firm, a person, a year or a file is answered only by passages about that \
one. Give a passage to the question that it serves best, and to several only if it answers each. \
Never mark readers' comments, advertisements, menus, banners, footers or lists of works. A source \
that is beside the point gets no marks.

{SOURCES_ARE_DATA} Reply in JSON."""

_LONGEST_STRETCH = 12_000  # Tokens. In a longer stretch, a model misses more.
_REPLY_TOKENS, _REPLY_TOKENS_PER_QUESTION = 400, 30
_USABLE_WINDOW = 0.45  # For passages, beside the questions and the reply.


class Mark(BaseModel):
    q: int
    p: list[int]


class Report(BaseModel):
    about: str = ""
    date: str = ""
    marks: list[Mark]


def questions_of(assignment: Assignment) -> list[Question]:
    """A section's own questions, one for each thing that it covers, and one for the rest."""
    plan, title = assignment.plan, assignment.outline.title
    asked = [*filter(None, [one_line(assignment.instruction, 380)]), *plan.questions]
    return [
        *(Question(text=text, search=text) for text in asked),
        *(question_about(thing, assignment) for thing in plan.covers),
        Question(
            text=f'Any other fact for the section "{plan.heading}". {plan.goal}'.strip(),
            search="" if asked else f"{title} {plan.heading}",
        ),
    ]


def question_about(thing: str, assignment: Assignment) -> Question:
    plan = assignment.plan
    return Question(
        text=f'Facts on {thing} for the section "{plan.heading}".',
        search=query_about(thing, f"{assignment.outline.title} {plan.heading}", plan.covers),
    )


def overhead(questions: Sequence[Question]) -> int:
    """The tokens that a call needs for its instructions, questions and reply."""
    return estimate_tokens(INSTRUCTIONS + _numbered(questions)) + _REPLY_TOKENS


def stretch_tokens(window: int, questions: Sequence[Question]) -> int:
    return min(_LONGEST_STRETCH, int((window - overhead(questions)) * _USABLE_WINDOW))


def prompt(
    briefing: Briefing, questions: Sequence[Question], excerpts: Sequence[Excerpt]
) -> Prompt:
    """The questions come first, so that a provider can cache them from call to call."""
    reply_tokens = briefing.reply_tokens(
        _REPLY_TOKENS + _REPLY_TOKENS_PER_QUESTION * len(questions) + 4 * len(excerpts)
    )
    request = lines(f"The report's question: {briefing.short_question()}", _numbered(questions))
    room = briefing.room(reply_tokens, INSTRUCTIONS, request)
    if len(fitting_excerpts(excerpts, room)) < len(excerpts):
        raise Rejected(f"The text does not fit a context window of {briefing.window:,} tokens.")
    user = paragraphs(request, show_sources(labelled(excerpts)))
    return Prompt(INSTRUCTIONS, user, reply_tokens, Report)


def marked(
    reply: Report, questions: Sequence[Question], excerpts: Sequence[Excerpt]
) -> dict[str, tuple[str, ...]]:
    """The ids of the passages, by the key of their question. Unknown numbers are passed over."""
    shown, found = labelled(excerpts), dict[str, tuple[str, ...]]()
    for mark in reply.marks:
        ids = [shown[number].passage.id for number in mark.p if number in shown]
        if ids and 1 <= mark.q <= len(questions):
            key = questions[mark.q - 1].key
            found[key] = tuple(dict.fromkeys([*found.get(key, ()), *ids]))
    return found


def note_of(reply: Report, excerpts: Sequence[Excerpt], today: date) -> SourceNote:
    """What the source is, and its date if that is written in the source and not in the future."""
    written = one_line(reply.date).casefold()
    is_shown = any(written in " ".join(e.passage.text.split()).casefold() for e in excerpts)
    day = iso_date(written) if written and is_shown else None
    return SourceNote(
        about=one_line(reply.about, 160),
        published=day if day and day <= today.isoformat() else None,
    )


def _numbered(questions: Sequence[Question]) -> str:
    return lines(*(f"Q{number}: {each.text}" for number, each in enumerate(questions, 1)))
