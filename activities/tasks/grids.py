"""Planning a grid, and filling its rows. Tasks name columns by their keys."""

from typing import Generic

from activities.tasks.base import Nothing, R, Task
from activities.tasks.coordinating import Playbook
from masthead.agents.roster import CHIEF_EDITOR, EDITOR, READER, RESEARCHER
from masthead.models.base import Frozen
from masthead.models.causes import Cause
from masthead.models.grid import GridColumn, GridProgress
from masthead.models.outline import Outline
from masthead.text import digest, one_line


class Stage(Frozen):
    columns_wanted: str = ""  # If the Editor is to propose columns, a hash of what is asked.
    needs_approval: bool = False


class ConsultGrid(Task[Stage]):
    activity = "ConsultGrid"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False

    def summary(self) -> str:
        return "Look up the grid's plan"


class Proposal(Frozen):
    columns: tuple[GridColumn, ...]


class ProposeColumns(Task[Proposal]):
    activity = "ProposeColumns"
    agent, capability = EDITOR, "plan"
    wanted: str  # From `Stage`.

    def summary(self) -> str:
        return "Editor: choose the columns"


class AdoptColumns(Task[Nothing]):
    activity = "AdoptColumns"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    columns: tuple[GridColumn, ...]

    def summary(self) -> str:
        return "Adopt the columns"


class Layout(Frozen):
    rows_are_things: bool
    last_of_preview: int  # The position of the last row that is filled before approval.


class LayOutRows(Task[Layout]):
    """Brings the rows up to date with the plan and the documents, and estimates the cost."""

    activity = "LayOutRows"
    agent, capability, recorded = READER, "rank", False
    estimate: bool = True

    def summary(self) -> str:
        return "Lay out the rows"


class RowOrder(Frozen):
    id: str
    basis: str
    position: int
    name: str
    columns: tuple[str, ...]  # Those that are to be filled.
    failures: int = 0


class Orders(Frozen):
    rows: tuple[RowOrder, ...]


class ListRows(Task[Orders]):
    activity = "ListRows"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    after: int
    limit: int

    def summary(self) -> str:
        return "Find the next rows to fill"


class CountCells(Task[GridProgress]):
    activity = "CountCells"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False

    def summary(self) -> str:
        return "Count the cells"


class RowTask(Task[R], Generic[R]):
    incidental = frozenset({"name", "edition"})
    row: str = ""
    basis: str = ""
    name: str = ""
    columns: tuple[str, ...]

    def record_key(self, outline: Outline | None) -> str:
        """Its records are found by the row's basis, and deleted when its document changes."""
        return f"cells-{self.basis}-{digest(self.identity())}"


class Queries(Frozen):
    queries: tuple[str, ...]
    own_words: tuple[str, ...]  # Those of their words that are the user's.


class WriteQueries(RowTask[Queries]):
    activity = "WriteQueries"
    agent, capability, recorded = RESEARCHER, "coordinate", False
    is_second_look: bool

    def summary(self) -> str:
        return f"Choose the searches for {one_line(self.name, 80)}"


class Chosen(Frozen):
    material: str = ""  # The id of its `Material`. Empty if there is nothing to read.


class ChooseMaterial(RowTask[Chosen]):
    """Picks what to read about a named thing, from these pages and from its documents."""

    activity = "ChooseMaterial"
    agent, capability = READER, "rank"
    pages: tuple[str, ...]
    beyond: str = ""  # Material that has been read already.

    def summary(self) -> str:
        return f"Choose what to read on {one_line(self.name, 80)}"


class Reading(Frozen):
    tally: str = ""  # The id of the row's `Tally` so far.
    end: int = 0  # How many passages of the material have now been read.
    is_last: bool = True
    refused: tuple[str, ...] = ()  # Columns with an answer that code has refused.
    unanswered: tuple[str, ...] = ()
    is_mixed: bool = False


class BatchJob(Frozen):
    """The input of a batch's workflow."""

    run_id: str
    edition: int
    after: int  # It takes the next unfilled rows past this position, but none past `last`.
    last: int
    playbook: Playbook | None = None  # Only named things are researched.


class BatchEnd(Frozen):
    reached: int | None = None  # The position of its last row. None if no more are to be filled.
    cause: Cause | None = None  # What a person must mend before the rest can be filled.


class RowJob(Frozen):
    """The input of a row's workflow."""

    run_id: str
    edition: int
    row: RowOrder
    playbook: Playbook | None = None
    so_far: Reading | None = None  # Of a document that is too long for one history.


class ReadCells(RowTask[Reading]):
    """One call: as much of the material as fits, from `start`."""

    activity = "ReadCells"
    agent, capability = READER, "read"
    material: str = ""  # Empty: the row's document.
    start: int = 0
    tally: str = ""
    # Set when the model is asked again about the refused answers from the passages up to here.
    again_until: int | None = None
    failures: int = 0  # Of the row. After one, an earlier reply is not to be used again.

    def summary(self) -> str:
        verb = "read" if self.again_until is None else "look again at"
        return f"Reader: {verb} {one_line(self.name, 80)}"


class JoinCells(RowTask[Reading]):
    activity = "JoinCells"
    agent, capability = READER, "read"
    tally: str

    def summary(self) -> str:
        return f"Reader: join the answers for {one_line(self.name, 80)}"


class StoreCells(RowTask[Nothing]):
    activity = "StoreCells"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    tally: str = ""
    failure: str = ""  # Why the row could not be read to its end.
    # With either of these, a cell without an answer is unread, and not merely unstated.
    gap: str = ""  # Why a search failed.
    found_no_pages: bool = False
    failures: int = 0

    def summary(self) -> str:
        return f"Store the cells of {one_line(self.name, 80)}"
