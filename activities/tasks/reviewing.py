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
    call: int = 0  # Which share of the waiting claims it checks, from 0.
    calls: int = 1

    def summary(self) -> str:
        share = f" ({self.call + 1} of {self.calls})" if self.calls > 1 else ""
        return f"Fact Checker: check the claims{share}"


class JoinChecks(SectionTask[Checked]):
    activity = "JoinChecks"
    agent, capability = FACT_CHECKER, "review"
    drafts: tuple[str, ...]  # Copies of one draft, each with the verdicts of some calls.

    def summary(self) -> str:
        return "Fact Checker: gather the verdicts"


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
