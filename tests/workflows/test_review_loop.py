"""The panel's rules, in a real workflow, with each member's votes set by the test."""

import uuid

import pytest
from temporalio import workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.tasks.coordinating import Playbook
from activities.tasks.drafting import DraftCard
from activities.tasks.reviewing import Checked, Ruling
from masthead.agents.roster import FACT_CHECKER
from masthead.models.causes import Cause
from masthead.models.messages import Objection, Vote
from workflows.panel import Panel
from workflows.research import Research
from workflows.steps import StepFailed, Steps

VAGUE, STALE = Objection(statement=1, problem="Vague."), Objection(statement=2, problem="Stale.")
APPROVES = Vote(member="reviewer", verdict="approve")
CONDITIONS = Vote(member="reviewer", verdict="approve_with_conditions", objections=(VAGUE, STALE))
REJECTS = CONDITIONS.but(verdict="reject")


class Sitting(Steps):
    """The Reviewer casts `votes` in turn, where None is a failure to vote."""

    def __init__(self, votes, facts="approve", ruling="uphold"):
        super().__init__()
        self.asked = []
        self._votes, self._facts, self._ruling = list(votes), facts, ruling

    async def do(self, task, *, may_park=True):
        self.asked.append(task.activity)
        match task.activity:
            case "CheckFacts":
                vote = Vote(member=FACT_CHECKER.id, verdict=self._facts)
                return Checked(draft=card(task.draft).but(unchecked=0), vote=vote)
            case "Revise":
                return card(f"{task.draft}+")
            case "Arbitrate":
                return Ruling(ruling=self._ruling, reason="")
        if vote := self._votes.pop(0):
            return vote
        raise StepFailed(Cause(kind="step_failed", detail="The model gave no vote."))


def card(name):
    return DraftCard(id=name, words=100, sound=5, failing=0, unchecked=5)


CASES = {}


@workflow.defn
class Review:
    @workflow.run
    async def run(self, case: str) -> list[list[str]]:
        script = CASES[case]
        steps = Sitting(**script)
        playbook = Playbook(reviewers=("reviewer",), review_rounds=1)
        panel = Panel(steps, playbook, Research(steps, playbook))
        await panel.review(card("draft"))
        published = [gap.detail for gap in panel.open_points(panel.best) if gap.kind == "objection"]
        return [published, steps.asked]


@pytest.fixture
async def review(servers):
    """Gives the objections that would be published, and the tasks that were paid for."""
    client, queue = await Client.connect(servers.temporal), uuid.uuid4().hex

    async def run(**script):
        CASES[case := uuid.uuid4().hex] = script
        return await client.execute_workflow(Review.run, case, id=case, task_queue=queue)

    async with Worker(
        client,
        task_queue=queue,
        workflows=[Review],
        workflow_runner=UnsandboxedWorkflowRunner(),
        workflow_failure_exception_types=[Exception],
    ):
        yield run


async def test_an_objection_stands_until_it_is_met_or_overruled(review):
    met, _ = await review(votes=[CONDITIONS, APPROVES])
    overruled, asked = await review(votes=[REJECTS], ruling="overrule")
    member_fell_silent, _ = await review(votes=[CONDITIONS, None])

    assert met == overruled == []
    assert "Revise" not in asked
    assert member_fell_silent == ["Vague.", "Stale."]


async def test_the_arbiter_is_asked_only_where_a_ruling_can_change_the_outcome(review):
    _, about_facts = await review(votes=[APPROVES], facts="reject")
    upheld, about_the_review = await review(votes=[REJECTS, REJECTS])

    assert "Arbitrate" not in about_facts
    assert "Arbitrate" in about_the_review
    assert upheld == ["Vague.", "Stale."]
