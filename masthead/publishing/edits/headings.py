"""A heading cites nothing, so code alone looks for the figures that a user writes into one."""

import re

from masthead.checking.grounding import is_grounded
from masthead.models.report import Report
from masthead.publishing.edits.checks import FAILED
from masthead.publishing.edits.lines import lines_of
from masthead.publishing.labels import label

_NUMBERING = re.compile(r"^(?:[^\W\d]{0,8} ?)?\d{1,2}(?:\.\d{1,2})*(?:[.):、：]|(?= [A-Z]))(?!\d)")


def unfounded_headings(report: Report) -> dict[str, str]:
    """By id, a note on each heading of the user's that has a figure which the report lacks."""
    lines = lines_of(report) if report.is_edited else []
    own = [n for n in lines if n.is_users and n.kind in ("title", "section", "heading")]
    if not own:
        return {}
    known = [report.question, report.date, *(passage.text for passage in report.passages)]
    known += [claim.text for claim in report.claims if claim.status not in FAILED]
    return {
        line.id: label("unfounded_heading", report.language).format(line.text)
        for line in own
        if not is_grounded(_NUMBERING.sub("", line.text), known)
    }
