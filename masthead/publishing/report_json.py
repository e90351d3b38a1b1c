"""Writes `report.json`, which is a view of a report's tree."""

import re

from masthead.models import tree
from masthead.models.report import Report
from masthead.models.report_json import PlacedChart, ReportJson, SectionText
from masthead.publishing.elements import Block
from masthead.publishing.markdown.parsing import parse
from masthead.publishing.markdown.writing import write
from masthead.publishing.unfolding import unfold

_SELDOM_NEEDED = re.compile(r"\\(?=[$~\[]|<[\d\s=$])")


def as_json(report: Report) -> ReportJson:
    sections = (
        SectionText(
            heading=section.heading,
            role=section.role,
            in_brief=section.in_brief,
            markdown=_markdown(blocks),
        )
        for section, blocks in zip(report.sections, unfold(report.sections), strict=True)
    )
    charts = (
        PlacedChart(section=index, table=place, **dict(table.chart))
        for index, section in enumerate(report.sections)
        for place, table in enumerate(b for b in section.blocks if isinstance(b, tree.Table))
        if table.chart
    )
    return ReportJson(
        **report.facts, sections=tuple(sections), claims=report.claims, charts=tuple(charts)
    )


def _markdown(blocks: list[Block]) -> str:
    """People edit this text and programs search it, so "$5" is escaped only where it must be."""
    escaped = write(blocks)
    bare = _SELDOM_NEEDED.sub("", escaped)
    return bare if bare == escaped or parse(bare) == parse(escaped) else escaped
