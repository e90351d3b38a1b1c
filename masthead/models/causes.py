"""Why a run waits or has stopped. Code acts on the kind, and only an interface puts it in words."""

from typing import Literal

from masthead.models.base import Frozen
from masthead.models.said import Said

CauseKind = Literal[
    "questions",  # The Editor's questions await answers.
    "outline",  # The outline awaits approval.
    "columns",  # A grid's columns await approval.
    "over_budget",
    "over_tokens",
    "chat_model",  # A wrong key or name, or a spent quota.
    "ranking_model",  # The same, of the embedding or reranking model.
    "settings",  # Anything else that only a person can mend.
    "stalled",  # A bug in workflow code.
    "no_evidence",
    "no_sources",  # There was neither the web nor a document to look in.
    "unread_files",  # The same, because none of the files that it was given could be read.
    "no_section",
    "late_outline",
    "late_sections",
    "step_failed",
    "workflow_lost",
    "cancelled",
    "follow_up_cancelled",
    # After each of these, as after the one above, the report's last version stands.
    "follow_up_failed",
    "nothing_rewritten",
    "nothing_added",
]


class Cause(Frozen):
    kind: CauseKind
    # Inserted into the message: a limit, the searches tried, or a service's own answer.
    detail: str = ""
    said: Said | None = None  # The same detail, where Masthead knows what kind of fault it is.
    needed: float | None = None  # Over a cap: the least cap under which the next call can be made.
