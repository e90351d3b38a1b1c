"""Office's charts as tables, from the copy of its data that each chart keeps."""

from collections.abc import Iterator
from itertools import zip_longest

from lxml.etree import _Element as Element

from masthead import reasons
from masthead.reading.layout.flow import FlowTable, Part
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.typography import Run, level_of, typeset
from masthead.reading.office.archive import setting, whole
from masthead.reading.spreadsheets.number_formats import unrounded

_UNITS = {"hundreds": 1e2, "thousands": 1e3, "tenThousands": 1e4, "hundredThousands": 1e5}
_UNITS |= {"millions": 1e6, "tenMillions": 1e7, "hundredMillions": 1e8, "billions": 1e9}
_UNITS |= {"trillions": 1e12}
_MOST_POINTS = 100_000

Column = list[str]  # Its name, then its values.


def drawn_text(paragraph: Element) -> str:
    """A paragraph of a slide, a chart or a diagram."""
    return typeset(_runs(paragraph)).strip()


def chart(space: Element, notes: list[str]) -> Iterator[Part]:
    """Give a chart's data as tables. If the file lacks the data, a note is added to `notes`."""
    title = _words(space.find("chart/title"))
    tables = [columns for columns in (*_plots(space), *_newer_plots(space)) if len(columns[-1]) > 1]
    for columns in tables:
        rows = zip_longest(*columns, fillvalue="")
        yield FlowTable([[[StyledText(text)] for text in row] for row in rows], 1, title)
    if not tables:
        notes.append(reasons.CHART_WITHOUT_DATA)
        yield StyledText(title)


def _runs(paragraph: Element) -> Iterator[Run]:
    for run in paragraph.iter("r", "fld", "br"):
        if run.tag == "br":
            yield Run("\n")
        elif run.get("type") != "slidenum":
            offset, strike = (
                setting(run, "rPr", name) or setting(paragraph, "pPr/defRPr", name)
                for name in ("baseline", "strike")
            )
            text = run.findtext("t") or ""
            # The `sym` font draws only the characters of the private range.
            own = "sym" if any("\uf000" <= sign <= "\uf0ff" for sign in text) else "latin"
            font = setting(run, f"rPr/{own}", "typeface") or setting(run, "rPr/latin", "typeface")
            level = level_of(whole(offset.removesuffix("%").partition(".")[0]))
            yield Run(text, level, font, strike in ("sngStrike", "dblStrike"))


def _words(holder: Element | None) -> str:
    if holder is None:
        return ""
    stored = (value.text or "" for value in holder.iter("v"))
    return " ".join(map(drawn_text, holder.iterfind(".//rich/p"))) or " ".join(stored)


def _plots(space: Element) -> Iterator[list[Column]]:
    axes = {setting(axis, "axId"): axis for axis in space.iter("catAx", "dateAx", "valAx")}
    for plot in space.iterfind("chart/plotArea/*[ser]"):
        across, up, *_ = [
            *(axes.get(link.get("val")) for link in plot.iterfind("axId")),
            None,
            None,
        ]
        shares = setting(plot, "grouping") == "percentStacked"  # Its axis is not in their unit.
        table: list[Column] = []
        for series in plot.iterfind("ser"):
            name = _words(series.find("tx"))
            scattered = series.find("yVal") is not None
            first = _column("", series.find("xVal" if scattered else "cat"), across)
            labels = _own_format(series, "dLbls/numFmt") or _own_format(plot, "dLbls/numFmt")
            values = series.find("yVal" if scattered else "val")
            own = [_column(name, values, None if shares else up, labels)]
            if scattered:
                first[0], own[0][0] = first[0] or "x", own[0][0] or "y"
            if (sizes := series.find("bubbleSize")) is not None:
                own.append(_column(f"{name} size".strip(), sizes, None))
            if table and table[0] != first:
                yield table
                table = []
            table = [*(table or [first]), *own]
        yield table


def _column(name: str, data: Element | None, axis: Element | None, labels: str = "") -> Column:
    unit = setting(axis, "dispUnits/builtInUnit")
    title = _words(None if axis is None else axis.find("title"))
    about = ", ".join(filter(None, [title, unit and f"in {unit}"]))
    header = f"{name} ({about})" if name and about else name or about
    if data is None:
        return [header]
    stored = data.findtext(".//formatCode") or "General"
    pattern = labels or (stored if stored != "General" else _own_format(axis, "numFmt"))
    numeric = data.find("numRef") is not None or data.find("numLit") is not None
    levels = [
        _points(level, pattern if numeric else None, _UNITS.get(unit, 1))
        for level in data.findall(".//lvl") or [data]
    ]
    for outer in levels[1:]:  # A group's name is stored with its first member alone.
        outer += [""] * (len(levels[0]) - len(outer))
        for index in range(1, len(outer)):
            outer[index] = outer[index] or outer[index - 1]
    return [header, *(" ".join(names).strip() for names in zip(*levels[::-1], strict=False))]


def _own_format(element: Element | None, path: str) -> str:
    linked = setting(element, path, "sourceLinked") in ("1", "true")
    return "" if linked else setting(element, path, "formatCode")


def _points(holder: Element, pattern: str | None, unit: float = 1) -> list[str]:
    """A series' values, with gaps for its empty points. `pattern` is None for text."""
    points = {whole(p.get("idx")): (p.findtext("v") or p.text or "") for p in holder.iter("pt")}
    texts = [points.get(at, "") for at in range(min(max(points, default=-1) + 1, _MOST_POINTS))]
    return texts if pattern is None else [_number(text, pattern, unit) for text in texts]


def _number(text: str, pattern: str, unit: float) -> str:
    try:
        return unrounded(float(text) / unit, pattern)
    except ValueError:
        return text  # Empty, or #N/A.


def _newer_plots(space: Element) -> Iterator[list[Column]]:
    """Waterfalls, funnels, treemaps and the other kinds that came with Office 2016."""
    names = {setting(one, "dataId"): _words(one.find("tx")) for one in space.iter("series")}
    for data in space.iterfind("chartData/data"):
        labels = [["", *_points(level, None)] for level in data.findall("strDim/lvl")[::-1]]
        values = [
            [names.get(data.get("id"), ""), *_points(level, level.get("formatCode", ""))]
            for level in data.iterfind("numDim/lvl")
        ]
        yield [*labels, *values] or [[]]
