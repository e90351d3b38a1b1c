"""A task is the input of one activity."""

from typing import ClassVar, Generic, TypeVar

from masthead.agents.roster import Agent, Capability
from masthead.models.base import Frozen
from masthead.models.outline import Outline
from masthead.models.parts import Part
from masthead.text import digest

R = TypeVar("R", bound=Frozen)

NEEDS_ATTENTION = "NeedsAttention"  # The type of the activity failure that parks a run.


class Nothing(Frozen):
    pass


class Task(Frozen, Generic[R]):
    run_id: str = ""
    edition: int = 1
    part: Part | None = None  # None: it is for the run as a whole.

    # The name that histories and records know it by. It stays when the class is renamed.
    activity: ClassVar[str]
    agent: ClassVar[Agent]
    capability: ClassVar[Capability]
    # A recorded task is done once for a run: asked for again, it gives its first result.
    recorded: ClassVar[bool] = True
    # Fields that may differ when a run is resumed, without making it another task.
    incidental: ClassVar[frozenset[str]] = frozenset()

    def summary(self) -> str:
        """The task's label in the Temporal UI and on the command line."""
        return self.activity

    def performer(self) -> str:
        return self.agent.id

    def identity(self) -> str:
        fields = self.model_dump_json(exclude=set(self.incidental), exclude_defaults=True)
        return self.activity + fields

    def record_key(self, outline: Outline | None) -> str:
        """Where its result is recorded. A change here makes open runs pay again."""
        return f"{self.activity}-{digest(self.identity())}"

    def sources_in(self, result: R) -> tuple[str, ...]:
        """The saved sources that a result names. Its record is of no use once they are gone."""
        return ()

    @classmethod
    def result_type(cls) -> type[R]:
        arguments = (getattr(base, "__pydantic_generic_metadata__", {}) for base in cls.__mro__)
        found: type[R] = next(generic["args"][0] for generic in arguments if generic.get("args"))
        return found


class SectionTask(Task[R], Generic[R]):
    """Work on one part of a report. Its plan is read from the run's outline."""

    instruction: str = ""  # From `redo`, or the question put to `ask`.
    language: str = ""  # Of an answer, which need not be the report's.

    def record_key(self, outline: Outline | None) -> str:
        """The key includes the outline, so that results for an earlier outline are not reused."""
        plan = [outline.model_dump_json(exclude_defaults=True)] if outline else []
        return f"{self.activity}-{digest(self.identity(), *plan)}"
