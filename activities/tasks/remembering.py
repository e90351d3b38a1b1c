"""Recalling, learning and tidying the memory."""

from activities.tasks.base import Nothing, Task
from masthead.agents.roster import REFLECTOR
from masthead.models.base import Frozen
from masthead.models.brief import Status


class Recalled(Frozen):
    memories: int


class Recall(Task[Recalled]):
    activity = "Recall"
    agent, capability = REFLECTOR, "remember"

    def summary(self) -> str:
        return "Recall preferences and lessons"


class Remember(Task[Nothing]):
    activity = "Remember"
    agent, capability = REFLECTOR, "remember"
    version: int

    def summary(self) -> str:
        return "Remember the project's decisions and findings"


class Reflect(Task[Recalled]):
    activity = "Reflect"
    agent, capability = REFLECTOR, "remember"
    status: Status

    def summary(self) -> str:
        return "Reflector: draw lessons"


class Tidied(Frozen):
    counts: dict[str, int]


class Tidy(Task[Tidied]):
    activity = "Tidy"
    agent, capability, recorded = REFLECTOR, "remember", False

    def summary(self) -> str:
        return "Expire, decay and compact"
