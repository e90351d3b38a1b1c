"""Which steps a run takes, and how many of each. Workflows read these, and never a depth."""

from masthead.models.base import Frozen
from masthead.models.brief import Depth
from masthead.models.parts import Shape


class Profile(Frozen):
    """The defaults are those of a `standard` run."""

    shape: Shape = Shape()
    extractive: bool = False  # The model picks the sources' sentences, and writes none of its own.

    survey_width: int = 4  # The first search asks for this many times the usual results.
    plan_waits_for_survey: bool = True
    reconsiders_outline: bool = True  # The Editor holds it against the first pages that are read.

    project_may_suffice: bool = True  # No search is made for what earlier runs have found.
    survey_may_suffice: bool = False  # No search is made for what the survey has found.
    share_of_results_read: float = 1  # The rest are left for the Researcher to choose from.
    further_searches: int = 4  # For each section, on questions that have too little evidence.
    research_turns: int = 0  # How often the Researcher may choose what to look up next.
    research_turns_with_tools: int = 2

    copy_edits: bool = True


_BY_DEPTH: dict[Depth, Profile] = {
    "quick": Profile(
        plan_waits_for_survey=False,
        reconsiders_outline=False,
        survey_may_suffice=True,
        further_searches=0,
        copy_edits=False,
    ),
    "standard": Profile(),
    "deep": Profile(
        project_may_suffice=False,
        share_of_results_read=0.5,
        further_searches=0,
        research_turns=12,
        research_turns_with_tools=12,
    ),
}
# Each call takes a small model about a minute, and it does the later steps badly.
_SMALL = Profile(
    shape=Shape(after=()),
    extractive=True,
    survey_width=1,
    reconsiders_outline=False,
    further_searches=0,
    research_turns_with_tools=1,
    copy_edits=False,
)


def profile_for(depth: Depth, *, small_model: bool) -> Profile:
    return _SMALL if small_model else _BY_DEPTH[depth]
