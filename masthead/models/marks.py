"""What the Reader is given, and what it reports."""

from masthead.models.base import Frozen
from masthead.text import digest


class Question(Frozen):
    """One numbered line of the Reader's prompt."""

    text: str
    search: str = ""  # What to search for if no source answers it. Empty: it may stay unanswered.

    @property
    def key(self) -> str:
        return digest(self.text, length=10)


class Stretch(Frozen):
    """As much of one source as the Reader is shown in one call."""

    source: str
    ranges: tuple[tuple[int, int], ...]  # Positions of passages: the first, and one past the last.
    tokens: int

    @property
    def positions(self) -> list[int]:
        return [position for start, end in self.ranges for position in range(start, end)]


class Marks(Frozen):
    """The outcome of one of the Reader's calls."""

    job: str  # The version of the report, or the follow-up question, whose budget it came from.
    stretch: Stretch
    asked: tuple[str, ...]  # The keys of its questions.
    passages: dict[str, tuple[str, ...]] = {}  # By the key of the question, the best first.
    failed: bool = False  # The model gave no usable reply, so the stretch counts as unread.


class SourceNote(Frozen):
    """What the Reader says a source is. Writers are told, and only the date is published."""

    about: str = ""
    published: str | None = None  # An ISO date, which code has found in the source.
