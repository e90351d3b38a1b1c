"""A small model's prompts for a section and for the introduction."""

from collections.abc import Sequence

from masthead.agents.briefing import (
    Assignment,
    Briefing,
    bullets,
    fitting,
    fitting_excerpts,
    length_in,
    lines,
    paragraphs,
    tagged,
)
from masthead.agents.small import measures
from masthead.agents.small.reading import as_read, needs_translating
from masthead.agents.writer import findings_of
from masthead.checking.findings import fact_of
from masthead.errors import Rejected
from masthead.models.draft import Draft
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt
from masthead.text import is_mostly_cjk

_SECTION = """\
You are the Researcher. Answer the question from the sources alone. Give every fact in them that \
bears on it, the most important first. Keep close to their words, and copy each figure exactly. \
Add nothing, and do no arithmetic. Write one paragraph of short sentences, with no heading or \
list."""
_SUMMARY = """\
You are the Writer. Copy the findings that answer each part of the question, with their figures. \
You may shorten and join them, but use only their words. Do no arithmetic."""
_FINDINGS_PER_SECTION = 5


def section(
    briefing: Briefing, assignment: Assignment, excerpts: Sequence[Excerpt]
) -> tuple[Prompt, list[Excerpt]]:
    """The prompt, and the excerpts that fitted in it."""
    plan = assignment.plan
    reply_tokens = briefing.reply_tokens(measures.reply_tokens(assignment.words))
    question = " ".join(plan.questions) or plan.heading
    request = _request(briefing, assignment, question)
    room = briefing.room(reply_tokens, _SECTION, request)
    readable = [as_read(e) for e in excerpts if not needs_translating(e, briefing.language)]
    shown = fitting_excerpts(readable, room)
    if not shown:
        raise Rejected(f"No passage fits in a context window of {briefing.window} tokens.")
    sources = lines(*(f"[{label}] {each.passage.text}" for label, each in enumerate(shown, 1)))
    return Prompt(_SECTION, paragraphs(tagged("sources", sources), request), reply_tokens), shown


def summary(
    briefing: Briefing, assignment: Assignment, sections: Sequence[Draft]
) -> tuple[Prompt, list[str]]:
    """The prompt, and the ids of the passages that its labels stand for."""
    reply_tokens = briefing.reply_tokens(measures.reply_tokens(assignment.words * 2))
    question = briefing.short_question()
    if is_mostly_cjk(question) != briefing.language.startswith("zh"):
        question = " ".join(q for plan in assignment.outline.sections for q in plan.questions)
    request = _request(briefing, assignment, question)
    room = briefing.room(reply_tokens, _SUMMARY, request) // len(sections)
    labels: dict[str, int] = {}
    shown = []
    for draft in sections:
        findings = findings_of(draft)[:_FINDINGS_PER_SECTION]
        for finding in findings[: fitting((each.text for each in findings), room)]:
            cites = (labels.setdefault(passage, len(labels) + 1) for passage in finding.passages)
            shown.append(f"{finding.text} {''.join(f'[{label}]' for label in cites)}")
    if not shown:
        raise Rejected("No finding has passed the checks, so there is nothing to sum up.")
    user = paragraphs(tagged("findings", lines(*shown)), request)
    return Prompt(_SUMMARY, user, reply_tokens), list(labels)


def with_every_section(draft: Draft, sections: Sequence[Draft]) -> Draft:
    """A section of which the summary tells nothing is given its opening sentence."""
    told = [fact_of(finding) for finding in findings_of(draft)]
    leads = [
        findings[0]
        for findings in map(findings_of, sections)
        if findings and not any(said.repeats(fact_of(each)) for said in told for each in findings)
    ]
    block = max((statement.block for statement in draft.statements), default=0)
    added = [
        lead.but(id=draft.next_id + n, block=block, kind="sentence", prefix="")
        for n, lead in enumerate(leads)
    ]
    return draft.but(
        statements=(*draft.statements, *added),
        evidence=tuple(dict.fromkeys([*draft.evidence, *(p for s in added for p in s.passages)])),
        next_id=draft.next_id + len(added),
    )


def _request(briefing: Briefing, assignment: Assignment, question: str) -> str:
    """It asks for no labels, which cost time: code finds a sentence's passage by its words."""
    return paragraphs(
        bullets(
            "Requirements", [*briefing.guidelines, *assignment.criteria, *briefing.preferences]
        ),
        lines(
            f"Question: {question}",
            f"Write about {length_in(assignment.words, briefing.language)} at most, in "
            f"{briefing.language_name}.",
        ),
    )
