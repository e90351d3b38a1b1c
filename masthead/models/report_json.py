"""`report.json`: a report's tree, flattened for programs and for people who edit it."""

from masthead.models.base import Frozen
from masthead.models.claims import Claim
from masthead.models.report import ReportFacts
from masthead.models.tree import Chart, Role


class SectionText(Frozen):
    heading: str
    role: Role
    in_brief: bool = False
    markdown: str  # Without its heading. "[^c1]" follows claim c1, and ends a row's last cell.


class PlacedChart(Chart):
    section: int
    table: int  # Counted from 0 within the section.


class ReportJson(ReportFacts):
    sections: tuple[SectionText, ...]
    claims: tuple[Claim, ...] = ()
    charts: tuple[PlacedChart, ...] = ()
