"""The Researcher drafts one section from the passages that it has found."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile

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
from masthead.drafts.mending import points_back
from masthead.drafts.prose import prose_of
from masthead.drafts.sentences import split_sentences
from masthead.errors import Rejected
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt
from masthead.text import count_words

_RULES = f"""\
You are the Researcher, writing one section of a report for an expert who must defend every \
number. Each sentence will be checked against its passages, and removed if it fails.

Evidence
{CITING}"""

INSTRUCTIONS = f"""\
{_RULES}
- Where two versions of a document disagree, use the one that is in force today, and say that the \
other is superseded. Date whatever may have changed since its source was written.
{OPEN_QUESTIONS}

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

# In so narrow a window, advice on writing would leave no room for anything to write from.
_NARROW_WINDOW = 4000
_NARROW_INSTRUCTIONS = f"{_RULES}\n\nWrite Markdown with no heading. {SOURCES_ARE_DATA}"

# Asked for an essay, a small model writes from memory. Asked to shorten a text, it keeps to it.
SMALL_INSTRUCTIONS = """\
You are the Researcher. Rewrite the input text to make it more concise while preserving its facts \
and its wording. Keep the number at the start of each paragraph."""

_MOSTLY_MISSING = 0.7
_PLAIN_SENTENCE = re.compile(r"[^\W_a-z][^|#<>\[\]]{0,400}[.。]")


def length_of(words: int, briefing: Briefing) -> str:
    return f"about {length_in(words, briefing.language)}"


def prose_tokens(words: int, briefing: Briefing) -> int:
    """A small model writes until it is stopped; a strong one is given room to finish."""
    return briefing.reply_tokens(int(words * 1.6) + 20 if briefing.small else words * 3 + 300)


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
    system = SMALL_INSTRUCTIONS if briefing.small else system
    reply_tokens = prose_tokens(assignment.words, briefing)
    share = briefing.window // 10
    request = paragraphs(
        findings and "Earlier sections found this. Build on it, and do not retell it:",
        tagged("findings", cut(findings, share)),
        report and "The user has read this report. Answer from the passages, which it rests on:",
        tagged("findings", cut(report, share if briefing.small else 3 * share)),
        earlier and "The last version follows. Keep its wording where it is still right:",
        tagged("earlier", cut(earlier, share)),
        _small_request(briefing, assignment) if briefing.small else _request(briefing, assignment),
    )
    if briefing.small:
        excerpts = [_as_prose(each, opens=not place) for place, each in enumerate(excerpts)]
    shown = fitting_excerpts(excerpts, briefing.room(reply_tokens, system, request))
    if not shown:
        raise Rejected(f"No passage fits in a context window of {briefing.window} tokens.")
    shown = shown if briefing.small else _in_reading_order(shown)
    return Prompt(system, paragraphs(show_sources(labelled(shown)), request), reply_tokens), shown


def extracts(draft: Draft, evidence: Mapping[str, Excerpt], words: int) -> str:
    """Sentences of its passages, as they stand, to fill a small model's draft if little holds."""
    held = [s for s in draft.statements if s.is_claim and not (s.fault or s.needs_quote)]
    missing = words - sum(count_words(statement.text) for statement in held)
    if missing < words * _MOSTLY_MISSING:
        return ""
    quoted = []
    for label, passage in enumerate(draft.evidence, 1):
        whole = list(_readable_alone(evidence[passage].passage.text))[:3]
        if whole and missing > 0:
            quoted.append(" ".join(f"{sentence} [{label}]" for sentence in whole))
            missing -= sum(map(count_words, whole))
    return "\n\n".join(quoted)


def _in_reading_order(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """The best source first, and each from its beginning to its end."""
    sources = list(dict.fromkeys(excerpt.source.id for excerpt in excerpts))
    return sorted(excerpts, key=lambda each: (sources.index(each.source.id), each.position))


def _readable_alone(passage: str) -> Iterator[str]:
    follows_on = False
    for sentence in split_sentences(prose_of(passage)):
        is_whole = bool(_PLAIN_SENTENCE.fullmatch(sentence)) and count_words(sentence) > 5
        if follows_on := is_whole and (follows_on or not points_back(sentence)):
            yield " ".join(sentence.split())


def _as_prose(excerpt: Excerpt, *, opens: bool) -> Excerpt:
    """A small model would copy tables and code, or open its section with a "Such" or "This"."""
    sentences = split_sentences(prose_of(excerpt.passage.text))
    text = " ".join(dropwhile(points_back, sentences) if opens else sentences)
    return excerpt.but(passage=excerpt.passage.but(text=text or excerpt.passage.text))


def _request(briefing: Briefing, assignment: Assignment) -> str:
    persona = assignment.outline.persona
    return paragraphs(
        lines(f"The report's question: {briefing.short_question()}", assignment.describe()),
        bullets("Requirements", [*briefing.guidelines, *assignment.criteria]),
        bullets("The user's standing preferences, where they apply", briefing.preferences),
        lines(
            f"Today is {briefing.today}." + (persona and f" Write as this expert: {persona}"),
            "Include a table, with each row cited." if assignment.plan.table else "",
            f"Write {length_of(assignment.words, briefing)} in {briefing.language_name}, "
            "whatever the language of the sources. Write less only if the evidence runs out.",
        ),
    )


def _small_request(briefing: Briefing, assignment: Assignment) -> str:
    """It is not told the subject, which would set it writing from memory. Its passages suffice."""
    wishes = [*briefing.guidelines, *assignment.criteria, *briefing.preferences]
    return paragraphs(
        bullets("Requirements", wishes),
        f"Write {length_of(assignment.words, briefing)} in {briefing.language_name}: shorten each "
        "of the numbered paragraphs to two short sentences.",
    )
