"""Charts and SmartArt diagrams in Word and PowerPoint, which are stored in parts of their own."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

from masthead.reading.layout.flow import Part
from masthead.reading.layout.sections import StyledText
from masthead.reading.office.archive import Link, Package
from masthead.reading.office.charts import chart, drawn_text


def framed(
    graphic: Element, package: Package, links: dict[str, Link], notes: list[str]
) -> Iterator[Part]:
    """Read the chart or diagram in a frame. Anything unread is added to `notes`."""
    for element in graphic.iterchildren("chart", "relIds"):
        link = links.get(element.get("link") or element.get("dm"))
        part = package.optional(link.part if link else "")
        if element.tag == "chart":
            yield from chart(part, notes)
        else:
            yield from (StyledText(drawn_text(paragraph)) for paragraph in part.iter("p"))
