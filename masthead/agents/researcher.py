"""The Researcher drafts one section from the passages that it has found."""

from collections.abc import Sequence

from masthead.agents.briefing import (
    SOURCES_ARE_DATA,
    Assignment,
    Briefing,
    bullets,
    cut,
    fitting_excerpts,
    labelled,
    length_in,
    lines,
    paragraphs,
    show_sources,
    tagged,
)
from masthead.agents.rules import CITING, OPEN_QUESTIONS
from masthead.errors import Rejected
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt

_RULES = f"""\
You are the Researcher, writing one section of a report for an expert who must defend every \
number. Each sentence will be checked against its passages, and removed if it fails.

Evidence
{CITING}"""

INSTRUCTIONS = f"""\
{_RULES}
- Where two versions of a document disagree, use the one that is in force today, and say that the \
other is superseded. Date whatever may have changed since its source was written.
{OPEN_QUESTIONS} Such a search is public, and goes out without any name, figure or phrase that \
only the user's own sources give.

Writing
- Open with the section's main finding, then build the case, one point to a paragraph. Connect and \
weigh the sources; do not summarise them in turn. Ignore passages that are beside the point.
- Prefer the specific, the primary and the recent. Name the subject, so that a sentence can stand \
if its neighbour is cut. No preamble, recap, filler or talk of "the passages".
- Say each thing once, and leave other sections' subjects to them.
- Write Markdown without the section's heading. Use ### subheadings only in a long section, and a \
table where things are compared. Caption each table with a line "### Table: What it shows" above \
it. If a table holds figures, you may follow it with a line "[chart: bar] Title" or "[chart: line] \
Title", which draws them all.

{SOURCES_ARE_DATA}"""

# In a narrow context window, the advice on writing would leave no room for the passages.
_NARROW_WINDOW = 4000
_NARROW_INSTRUCTIONS = f"{_RULES}\n\nWrite Markdown with no heading. {SOURCES_ARE_DATA}"


def length_of(words: int, briefing: Briefing) -> str:
    return f"about {length_in(words, briefing.language)}"


def prose_tokens(words: int, briefing: Briefing) -> int:
    return briefing.reply_tokens(words * 3 + 300)


def prompt(
    briefing: Briefing,
    assignment: Assignment,
    excerpts: Sequence[Excerpt],
    *,
    findings: str = "",
    earlier: str = "",
    report: str = "",
) -> tuple[Prompt, list[Excerpt]]:
    """The prompt, and the excerpts that fitted in it. Their order gives their labels."""
    system = INSTRUCTIONS if briefing.window >= _NARROW_WINDOW else _NARROW_INSTRUCTIONS
    reply_tokens = prose_tokens(max(assignment.words, assignment.most_words), briefing)
    share = briefing.window // 10
    request = paragraphs(
        findings and "Earlier sections found this. Build on it, and do not retell it:",
        tagged("findings", cut(findings, share)),
        report and "The user has read this report. Answer from the passages, which it rests on:",
        tagged("findings", cut(report, 3 * share)),
        earlier and "The last version follows. Keep its wording where it is still right:",
        tagged("earlier", cut(earlier, share)),
        _request(briefing, assignment),
    )
    shown = fitting_excerpts(excerpts, briefing.room(reply_tokens, system, request))
    if not shown:
        raise Rejected(f"No passage fits in a context window of {briefing.window} tokens.")
    shown = _in_reading_order(shown)
    return Prompt(system, paragraphs(show_sources(labelled(shown)), request), reply_tokens), shown


def _leeway(assignment: Assignment, briefing: Briefing) -> str:
    if not assignment.most_words:
        return "Write less only if the evidence runs out."
    shorter = "Write far less if the question is narrow, or the evidence runs out."
    if assignment.most_words <= assignment.words:
        return shorter
    most = length_in(assignment.most_words, briefing.language)
    return f"{shorter} Go on to {most} rather than leave out findings that the reader needs."


def _in_reading_order(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """Group the passages by source, the best source first, and keep each source's own order."""
    sources = list(dict.fromkeys(excerpt.source.id for excerpt in excerpts))
    return sorted(excerpts, key=lambda each: (sources.index(each.source.id), each.position))


def _request(briefing: Briefing, assignment: Assignment) -> str:
    persona = assignment.outline.persona
    return paragraphs(
        lines(f"The report's question: {briefing.short_question()}", assignment.describe()),
        bullets("Requirements", [*briefing.guidelines, *assignment.criteria]),
        bullets("The user's standing preferences, where they apply", briefing.preferences),
        lines(
            f"Today is {briefing.today}." + (persona and f" Write as this expert: {persona}"),
            "Include a table, with each row cited." if assignment.plan.needs_table else "",
            f"Write {length_of(assignment.words, briefing)} in {briefing.language_name}, "
            "whatever the language of the sources. " + _leeway(assignment, briefing),
        ),
    )
