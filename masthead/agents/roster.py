"""Who is on the team, and which task queue serves each kind of work."""

from dataclasses import dataclass
from typing import Literal, get_args

from masthead.models.team import Specialist, Team, Tier

Capability = Literal[
    "coordinate", "plan", "search", "read", "rank", "write", "review", "publish", "remember"
]
CAPABILITIES: tuple[Capability, ...] = get_args(Capability)
WORKFLOW_QUEUE = "masthead"


def queue_of(capability: Capability) -> str:
    return WORKFLOW_QUEUE if capability == "coordinate" else f"{WORKFLOW_QUEUE}-{capability}"


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    capabilities: tuple[Capability, ...]
    tier: Tier | None  # None: it calls no chat model.

    def models(self, team: Team) -> tuple[str, ...]:
        return team.models_for(self.id, self.tier) if self.tier else ()

    def is_small(self, team: Team) -> bool:
        """Whether the model that this agent asks first is small."""
        return any(map(team.is_small, self.models(team)[:1]))


CHIEF_EDITOR = Agent("chief_editor", "Chief Editor", ("coordinate",), None)
EDITOR = Agent("editor", "Editor", ("plan",), "smart")
RESEARCHER = Agent("researcher", "Researcher", ("search", "read", "rank", "plan", "write"), "smart")
READER = Agent("reader", "Reader", ("rank", "read"), "fast")
DISTILLER = Agent("distiller", "Distiller", ("write",), "fast")
FACT_CHECKER = Agent("fact_checker", "Fact Checker", ("review",), "fast")
REVIEWER = Agent("reviewer", "Reviewer", ("review",), "fast")
ARBITER = Agent("arbiter", "Arbiter", ("review",), "smart")
REVISER = Agent("reviser", "Reviser", ("write",), "smart")
WRITER = Agent("writer", "Writer", ("write",), "smart")
COPY_EDITOR = Agent("copy_editor", "Copy Editor", ("write",), "smart")
PUBLISHER = Agent("publisher", "Publisher", ("publish",), None)
LIBRARIAN = Agent("librarian", "Librarian", ("read", "rank"), None)
REFLECTOR = Agent("reflector", "Reflector", ("remember",), "fast")

AGENTS = (
    CHIEF_EDITOR,
    EDITOR,
    RESEARCHER,
    READER,
    DISTILLER,
    FACT_CHECKER,
    REVIEWER,
    ARBITER,
    REVISER,
    WRITER,
    COPY_EDITOR,
    PUBLISHER,
    LIBRARIAN,
    REFLECTOR,
)


def specialist_agent(specialist: Specialist) -> Agent:
    return Agent(specialist.name, specialist.name, ("review",), "smart")


def agents_of(team: Team) -> tuple[Agent, ...]:
    return AGENTS + tuple(specialist_agent(specialist) for specialist in team.specialists)


def name_of(agent_id: str) -> str:
    return next((agent.name for agent in AGENTS if agent.id == agent_id), agent_id)
