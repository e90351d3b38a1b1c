"""The steps of an extractive run, in which the model picks sentences and writes none."""

from activities.tasks.base import SectionTask
from activities.tasks.planning import PlanReport
from activities.tasks.ranking import Evidence, Pool
from masthead.agents.roster import RESEARCHER
from masthead.models.base import Frozen


class SplitQuestion(PlanReport):
    activity = "SplitQuestion"


class ChoosePassages(SectionTask[Evidence]):
    activity = "ChoosePassages"
    agent, capability, recorded = RESEARCHER, "rank", False
    pool: Pool

    def summary(self) -> str:
        return "Choose the passages to pick from"


class Extract(Frozen):
    draft: str | None = None  # None: the model picked nothing.
    foreign: tuple[int, ...] = ()  # Its statements that are not in the report's language.


class PickSentences(SectionTask[Extract]):
    activity = "PickSentences"
    agent, capability = RESEARCHER, "write"
    passages: tuple[str, ...]

    def summary(self) -> str:
        return f"Researcher: pick sentences from {len(self.passages)} passages"


class Translate(SectionTask[Extract]):
    activity = "Translate"
    agent, capability = RESEARCHER, "write"
    draft: str
    statements: tuple[int, ...]

    def summary(self) -> str:
        return "Researcher: translate the sentences"
