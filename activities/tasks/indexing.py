"""Reading and embedding the user's documents."""

from activities.tasks.base import Nothing, Task
from masthead.agents.roster import LIBRARIAN
from masthead.models.base import Frozen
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
    paths: tuple[str, ...] = ()  # Empty: the whole collection.

    def summary(self) -> str:
        return "Embed the documents' passages"
