"""What agents, and the user, say to one another."""

from typing import Annotated, Literal

from pydantic import Field

from masthead.models.base import Frozen
from masthead.models.outline import Outline

Verdict = Literal["approve", "approve_with_conditions", "reject"]
MessageType = Literal[
    "commission",  # The Chief Editor hands out a section.
    "proposal",  # A draft is ready for the panel.
    "vote",
    "ruling",  # By the Arbiter.
    "revision",
    "decision",  # A section is accepted, or its loop is ended.
    "feedback",  # From the user.
    "parked",
    "resume",
    "wrap_up",  # The deadline has come.
    "note",  # Something that the user should know, such as a move to a fallback.
]


class Envelope(Frozen):
    id: str
    sender: str
    recipient: str
    type: MessageType
    content: str = ""
    context: dict[str, str] = {}  # `part` names the section, and `verdict` a vote's.


class Objection(Frozen):
    statement: int | None = None  # None: it concerns the section as a whole.
    problem: str
    passages: tuple[str, ...] = ()  # Those that the Reviser needs in order to meet it.


class Vote(Frozen):
    member: str
    verdict: Verdict
    objections: tuple[Objection, ...] = ()


class Approval(Frozen):
    """The user's answer to an outline. With neither feedback nor an outline, it accepts."""

    feedback: str = ""
    outline: Outline | None = None
    outline_id: str = ""  # Of the outline that it answers. A signal may leave it out.


class Answers(Frozen):
    """To the Editor's questions, in their order. One that is empty or missing is left open."""

    answers: tuple[Annotated[str, Field(max_length=2000)], ...] = ()
