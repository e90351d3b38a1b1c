"""Causes in words, for the terminal and for programs. The web app has words of its own."""

from masthead.models.causes import Cause, CauseKind

_WORDS: dict[CauseKind, str] = {
    "questions": "The Editor's questions await your answers.",
    "outline": "The outline awaits your approval.",
    "columns": "The columns await your approval.",
    "over_budget": "The next call could take the run past its budget of {detail}. "
    "Raise it: masthead resume {run} --budget USD",
    "over_tokens": "The next call could take the run past its limit of {detail} tokens. "
    "Raise it: masthead resume {run} --max-tokens N",
    "chat_model": "{detail}",
    "ranking_model": "{detail}",
    "settings": "{detail}",
    "stalled": "The run is stalled by a fault in Masthead's own code, and waits for a mended "
    "worker. Nothing is lost: upgrade Masthead, or go back a version. {detail}",
    "no_evidence": "No evidence was found. These searches were tried:\n{detail}",
    "no_sources": "No evidence was found. The web was not searched, and no document had any.",
    "unread_files": "No evidence was found. The web was not searched, and no file could be read:\n"
    "{detail}",
    "no_section": "No section could be written. {detail}",
    "late_outline": "The deadline came before the outline was ready.",
    "late_sections": "The deadline came before any section was drafted.",
    "step_failed": "{detail}",
    "workflow_lost": "Temporal no longer runs its workflow ({detail}).",
    "cancelled": "The run was cancelled.",
    "follow_up_cancelled": "Further work on the report was cancelled. Its last version stands.",
    "follow_up_failed": "Further work on the report failed, so its last version stands. {detail}",
    "nothing_rewritten": "Nothing was found to meet the instruction, so the report's last version "
    "stands.",
    "nothing_added": "Nothing that was added could be read, so the report's last version stands. "
    "{detail}",
}


def describe_cause(cause: Cause | None, run_id: str) -> str:
    return _WORDS[cause.kind].format(detail=cause.detail, run=run_id).strip() if cause else ""
