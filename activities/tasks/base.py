"""A task is the input of one activity, which takes its name."""

from typing import ClassVar, Generic, TypeVar

from masthead.agents.roster import Agent, Capability
from masthead.models.base import Frozen

R = TypeVar("R", bound=Frozen)

NEEDS_ATTENTION = "NeedsAttention"  # The type of the activity failure that parks a run.


class Nothing(Frozen):
    pass


class Task(Frozen, Generic[R]):
    run_id: str = ""
    edition: int = 1
    part: str = ""

    agent: ClassVar[Agent]
    capability: ClassVar[Capability]
    # A recorded task is done once for a run: asked for again, it gives its first result.
    recorded: ClassVar[bool] = True
    # Fields that may differ when a run is resumed, without making it another task.
    incidental: ClassVar[frozenset[str]] = frozenset()

    def summary(self) -> str:
        """Its label in the Temporal UI and on the command line."""
        return type(self).__name__

    def performer(self) -> str:
        return self.agent.id

    def identity(self) -> str:
        fields = self.model_dump_json(exclude=set(self.incidental), exclude_defaults=True)
        return type(self).__name__ + fields

    @classmethod
    def result_type(cls) -> type[R]:
        arguments = (getattr(base, "__pydantic_generic_metadata__", {}) for base in cls.__mro__)
        found: type[R] = next(generic["args"][0] for generic in arguments if generic.get("args"))
        return found


class SectionTask(Task[R], Generic[R]):
    """Work on one part of a report. Its plan is read from the run's outline."""

    instruction: str = ""  # From `redo`, or the question put to `ask`.
    language: str = ""  # Of an answer, which need not be the report's.
