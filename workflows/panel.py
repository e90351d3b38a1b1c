"""The review loop: propose, vote, arbitrate, revise, and know when to stop."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from activities.tasks.coordinating import Playbook
from activities.tasks.drafting import DraftCard, Revise
from activities.tasks.reviewing import Arbitrate, Review
from masthead.agents.roster import FACT_CHECKER, RESEARCHER, REVISER, name_of
from masthead.models.messages import Objection, Vote
from masthead.models.parts import Gap
from workflows.fact_check import FactCheck
from workflows.research import Research
from workflows.steps import StepFailed, Steps


@dataclass(frozen=True)
class Candidate:
    """A draft that the panel has seen, with the reviewers' votes that still stand against it."""

    draft: DraftCard
    dissent: tuple[Vote, ...] = ()
    found: tuple[str, ...] = ()  # Passages on the questions that it leaves open.

    @property
    def objections(self) -> tuple[Objection, ...]:
        return tuple(objection for vote in self.dissent for objection in vote.objections)


class Panel:
    def __init__(self, steps: Steps, playbook: Playbook, research: Research) -> None:
        self._steps = steps
        self._playbook = playbook
        self._research = research
        self._candidates: list[Candidate] = []
        self._independent: tuple[str, ...] = ()
        self._absent: dict[str, str] = {}  # Members who could not vote, with the reason.
        self._check: FactCheck | None = None  # The latest, which may still be running.

    @property
    def best(self) -> Candidate | None:
        """The best draft so far: fully checked, then with the fewest objections, then the latest.

        A draft with under half as many sound claims as the fullest one is never chosen.
        """
        most = max((candidate.draft.sound for candidate in self._candidates), default=0)
        intact = [c for c in self._candidates if c.draft.sound * 2 >= most]
        return min(
            reversed(intact), key=lambda c: (c.draft.unchecked > 0, len(c.objections)), default=None
        )

    async def review(self, draft: DraftCard) -> str:
        """Review and revise. Returns why that was cut short, or "" if a draft was accepted."""
        ended_because = await self._rounds(draft)
        await self._last_look()
        return ended_because

    async def _rounds(self, draft: DraftCard) -> str:
        started = self._steps.clock.seconds()
        seen = await self._sit(draft, self._playbook.reviewers)
        wishes = draft.shortfalls
        for _ in range(self._playbook.review_rounds):
            if not (seen.dissent or seen.draft.failing or wishes or seen.found):
                return ""
            if self._steps.clock.seconds() - started > self._playbook.section_seconds:
                return "its time ran out"
            try:
                revised = await self._revise(seen, (*seen.objections, *wishes))
            except StepFailed as failure:
                return f"it could not be revised: {failure}"
            if revised.id == seen.draft.id:
                return "the revision changed nothing"
            before, wishes = seen, ()
            seen = await self._sit(revised, [vote.member for vote in seen.dissent], seen.dissent)
            if seen.dissent and seen.dissent == before.dissent and not seen.draft.failing:
                return "the revision met no objection"
        return "its last round was reached" if seen.dissent or seen.draft.failing else ""

    def adjourn(self) -> None:
        """At the deadline, if no review has ended yet, keep the draft with its verdicts so far."""
        if self._check and not self._candidates:
            self._candidates.append(Candidate(self._check.draft))
            self._absent["panel"] = "The deadline came first."

    async def _last_look(self) -> None:
        """One more revision, if passages were found on what the draft says is missing."""
        if (best := self.best) and best.found:
            try:
                checked, _ = await self._check_facts(await self._revise(best, ()))
                self._candidates.append(Candidate(checked, best.dissent))
            except StepFailed as failure:
                self._absent[REVISER.id] = str(failure)

    async def _sit(
        self, draft: DraftCard, members: Sequence[str], standing: Sequence[Vote] = ()
    ) -> Candidate:
        """Hold one vote. An earlier objection stands until its author votes again."""
        earlier = {vote.member: vote.objections for vote in standing}
        reviews = (self._ask(draft, member, earlier.get(member, ())) for member in members)
        (checked, fact_vote), answers, found = await asyncio.gather(
            self._check_facts(draft), asyncio.gather(*reviews), self._look_again(draft)
        )
        votes = [vote for vote in (fact_vote, *answers) if vote]
        if _is_disputed(votes) and await self._is_overruled(checked, votes):
            dissent = [vote for vote in votes if vote.verdict == "approve_with_conditions"]
        else:
            dissent = [vote for vote in votes if vote.verdict != "approve"]
        dissent += [vote for vote in standing if vote.member not in {v.member for v in votes}]
        # The Fact Checker's objections are stored in the draft, so the Arbiter cannot overrule
        # them.
        reviewers = tuple(vote for vote in dissent if vote.member != FACT_CHECKER.id)
        self._candidates.append(Candidate(checked, reviewers, found))
        return self._candidates[-1]

    async def _check_facts(self, draft: DraftCard) -> tuple[DraftCard, Vote | None]:
        self._check = check = FactCheck(draft, self._steps.do)
        await check.run()
        if check.failure:
            self._absent[FACT_CHECKER.id] = check.failure
        return check.draft, None if check.failure else check.vote

    async def _look_again(self, draft: DraftCard) -> tuple[str, ...]:
        try:
            return await self._research.look_again(draft)
        except StepFailed as failure:
            self._absent[RESEARCHER.id] = str(failure)
            return ()

    async def _ask(
        self, draft: DraftCard, member: str, earlier: tuple[Objection, ...]
    ) -> Vote | None:
        try:
            return await self._steps.do(Review(draft=draft.id, member=member, earlier=earlier))
        except StepFailed as failure:
            self._absent[member] = str(failure)
            return None

    async def _is_overruled(self, draft: DraftCard, votes: Sequence[Vote]) -> bool:
        dispute = Arbitrate(draft=draft.id, votes=tuple(votes))
        try:
            ruling = await self._steps.do(dispute)
            if ruling.ruling == "investigate":
                await self._research.look_up([ruling.query])
                found = await self._research.rank([ruling.query], independent_of=draft.id)
                self._independent = found.passages
                ruling = await self._steps.do(
                    dispute.but(searched=True, independent=found.passages)
                )
        except StepFailed:
            return False
        return ruling.ruling == "overrule"

    async def _revise(self, seen: Candidate, objections: tuple[Objection, ...]) -> DraftCard:
        revise = Revise(draft=seen.draft.id, objections=objections, independent=self._independent)
        return await self._steps.do(revise.but(found=seen.found))

    def open_points(self, candidate: Candidate) -> list[Gap]:
        absences = [
            Gap(kind="unreviewed", who=name_of(member), detail=reason)
            for member, reason in sorted(self._absent.items())
            if member != FACT_CHECKER.id or candidate.draft.unchecked
        ]
        objections = [
            Gap(kind="objection", who=name_of(vote.member), detail=objection.problem)
            for vote in candidate.dissent
            for objection in vote.objections
        ]
        return absences + objections


def _is_disputed(votes: Sequence[Vote]) -> bool:
    """Whether a ruling could change anything. The Arbiter cannot overrule the Fact Checker."""
    rejecting = {vote.member for vote in votes if vote.verdict == "reject"}
    return bool(rejecting - {FACT_CHECKER.id}) and any(vote.verdict == "approve" for vote in votes)
