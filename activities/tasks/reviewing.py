"""The panel's votes, and the Arbiter's ruling."""

from typing import Literal

from activities.tasks.base import SectionTask
from activities.tasks.drafting import DraftCard
from masthead.agents.roster import (
    ARBITER,
    FACT_CHECKER,
    REVIEWER,
    name_of,
)
from masthead.models.base import Frozen
from masthead.models.messages import Objection, Vote


class Checked(Frozen):
    draft: DraftCard
    vote: Vote


class CheckFacts(SectionTask[Checked]):
    activity = "CheckFacts"
    agent, capability = FACT_CHECKER, "review"
    draft: str

    def summary(self) -> str:
        return "Fact Checker: check the claims"


class Review(SectionTask[Vote]):
    activity = "Review"
    agent, capability = REVIEWER, "review"
    draft: str
    member: str
    earlier: tuple[Objection, ...] = ()

    def summary(self) -> str:
        return f"{name_of(self.member)}: review the {'revision' if self.earlier else 'draft'}"

    def performer(self) -> str:
        return self.member


class Ruling(Frozen):
    ruling: Literal["uphold", "overrule", "investigate"]
    reason: str
    query: str = ""


class Arbitrate(SectionTask[Ruling]):
    activity = "Arbitrate"
    agent, capability = ARBITER, "review"
    incidental = frozenset({"independent"})
    draft: str
    votes: tuple[Vote, ...]
    searched: bool = False
    independent: tuple[str, ...] = ()

    def summary(self) -> str:
        return (
            "Arbiter: rule on the new evidence" if self.searched else "Arbiter: rule on the votes"
        )
