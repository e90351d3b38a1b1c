"""The library and the memory."""

from activities.tasks.base import Nothing, Task
from masthead.agents.roster import LIBRARIAN, REFLECTOR
from masthead.models.base import Frozen
from masthead.models.brief import Status
from masthead.text import one_line


class Unread(Frozen):
    names: dict[str, str]  # By document id.


class ListUnread(Task[Unread]):
    activity = "ListUnread"
    agent, capability, recorded = LIBRARIAN, "read", False
    collection: str

    def summary(self) -> str:
        return "Find new and changed documents"


class ReadDocument(Task[Nothing]):
    activity = "ReadDocument"
    agent, capability, recorded = LIBRARIAN, "read", False
    document: str
    name: str

    def summary(self) -> str:
        return f"Read: {one_line(self.name, 120)}"


class Batch(Frozen):
    size: int
    note: str = ""  # Why no more can be embedded.


class EmbedDocuments(Task[Batch]):
    activity = "EmbedDocuments"
    agent, capability, recorded = LIBRARIAN, "rank", False
    collection: str
    model: str

    def summary(self) -> str:
        return "Embed the documents' passages"


class Recalled(Frozen):
    memories: int


class Recall(Task[Recalled]):
    activity = "Recall"
    agent, capability = REFLECTOR, "remember"

    def summary(self) -> str:
        return "Recall preferences and lessons"


class NoteFeedback(Task[Nothing]):
    activity = "NoteFeedback"
    agent, capability = REFLECTOR, "remember"
    feedback: str

    def summary(self) -> str:
        return "Remember the user's feedback"


class Remember(Task[Nothing]):
    activity = "Remember"
    agent, capability = REFLECTOR, "remember"
    version: int

    def summary(self) -> str:
        return "Remember the project's decisions and findings"


class Reflect(Task[Recalled]):
    activity = "Reflect"
    agent, capability = REFLECTOR, "remember"
    status: Status

    def summary(self) -> str:
        return "Reflector: draw lessons"


class Tidied(Frozen):
    counts: dict[str, int]


class Tidy(Task[Tidied]):
    activity = "Tidy"
    agent, capability, recorded = REFLECTOR, "remember", False

    def summary(self) -> str:
        return "Expire, decay and compact"
