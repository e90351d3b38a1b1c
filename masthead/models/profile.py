"""Which steps a run takes, and how many of each. Workflows read this profile, not the depth."""

from math import ceil

from masthead.models.base import Frozen
from masthead.models.brief import Brief, Depth
from masthead.models.parts import SUMMARY, Shape


class Profile(Frozen):
    """The defaults are those of a `standard` run."""

    shape: Shape = Shape()
    extractive: bool = False  # The model picks the sources' sentences, and writes none of its own.

    survey_width: int = 4  # The first search asks for this many times the usual results.
    plan_waits_for_survey: bool = True
    reconsiders_outline: bool = True  # The Editor may replan after reading the first pages.

    reading_tokens: int = 500_000  # The Reader's budget. With none, ranking chooses the passages.
    project_may_suffice: bool = True  # No search is made for what earlier runs have found.
    survey_may_suffice: bool = False  # No search is made for what the survey has found.
    share_of_results_read: float = 1  # The rest are left for the Researcher to choose from.
    further_searches: int = 4  # For each section, on questions that have too little evidence.
    research_turns: int = 0  # How often the Researcher may choose what to look up next.
    research_turns_with_tools: int = 2

    copy_edits: bool = True
    uses_lessons: bool = True  # It recalls memories before planning, and reflects afterwards.


_BY_DEPTH: dict[Depth, Profile] = {
    "quick": Profile(
        plan_waits_for_survey=False,
        reconsiders_outline=False,
        reading_tokens=0,
        survey_may_suffice=True,
        further_searches=0,
        copy_edits=False,
    ),
    "standard": Profile(),
    "deep": Profile(
        reading_tokens=2_000_000,
        project_may_suffice=False,
        share_of_results_read=0.5,
        research_turns=12,
        research_turns_with_tools=12,
    ),
}
# For a small model. Each call takes it about a minute, and it does the other steps badly.
_EXTRACTIVE = Profile(
    shape=Shape(before=(), after=()),
    extractive=True,
    reading_tokens=0,
    survey_width=1,
    reconsiders_outline=False,
    further_searches=0,
    research_turns_with_tools=0,
    copy_edits=False,
    uses_lessons=False,
)
EXTRACTIVE_DEFAULTS = {"sections": 2, "words_per_section": 120, "depth": "quick"}


def profile_for(brief: Brief) -> Profile:
    if brief.team and brief.team.is_extractive:
        return _EXTRACTIVE
    profile = _BY_DEPTH[brief.depth]
    if brief.shape == "memo":
        profile = profile.but(shape=Shape(before=(SUMMARY,), after=()))
    return profile


def tokens_to_pick_from(words: int) -> int:
    """How much of the sources the model reads for an extractive section of so many words."""
    return max(500, min(1800, words * 7))


def extractive_minutes(brief: Brief) -> int:
    """How long SmolLM3-3B takes on two cores, where it reads about 25 tokens a second."""
    section = 20 + tokens_to_pick_from(brief.words_per_section) / 25
    return ceil((60 + brief.sections * section) / 60)
