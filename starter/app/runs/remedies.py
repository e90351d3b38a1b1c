"""What a stopped run needs: how high a cap, or a setting changed in which place."""

import math
from collections.abc import Sequence
from typing import Literal

from masthead.models.report import Usage
from memory.history.runs import Run
from starter.app.runs.overview import CapNeeded, SectionProgress, SettingToMend
from starter.app.session import Session
from starter.app.workforce import served_by_others

# Model calls, each about as large as the one that was refused. A section is drafted, checked,
# reviewed and revised, and the Reader takes up to a third of a cap.
_CALLS_FOR_A_SECTION, _OTHER_CALLS, _WITH_THE_READER = 6, 4, 1.5
# A call is refused by the most that it could cost, with the longest reply that it is allowed.
_USUAL_SHARE_OF_COST = 1 / 3


def cap_needed(run: Run, usage: Usage, sections: Sequence[SectionProgress]) -> CapNeeded | None:
    least = run.cause.needed if run.cause and run.status == "parked" else None
    if least is None:
        return None
    is_money = run.is_held_by("over_budget")
    spent = (usage.cost_usd or 0) if is_money else usage.tokens_in + usage.tokens_out
    unfinished = sum(each.stage not in ("done", "left_out") for each in sections)
    calls = _OTHER_CALLS + _CALLS_FOR_A_SECTION * (unfinished if sections else run.brief.sections)
    each = (least - spent) * (_USUAL_SHARE_OF_COST if is_money else 1)
    likely = spent + each * calls * _WITH_THE_READER
    return CapNeeded(
        cap="budget" if is_money else "max_tokens",
        spent=spent,
        least=_rounded_up(max(least, spent)),
        likely=_rounded_up(max(likely, 2 * least, 2 * spent)),
    )


async def setting_to_mend(session: Session, run: Run) -> SettingToMend | None:
    """A resume takes each setting from the place that counts, so only a change there helps."""
    if run.status != "parked" or not run.is_held_by("chat_model", "ranking_model", "settings"):
        return None
    name = str(run.cause.said.values.get("setting", "")) if run.cause and run.cause.said else ""
    if await served_by_others(session):
        return SettingToMend(name=name, place="workers")
    place: Literal["environment", "file"] = "environment" if session.is_exported(name) else "file"
    return SettingToMend(name=name, place=place, file=str(session.folder.resolve() / ".env"))


def _rounded_up(amount: float) -> float:
    """To two significant digits."""
    digits = 1 - math.floor(math.log10(amount))
    return round(math.ceil(amount * 10.0**digits) / 10.0**digits, digits)
