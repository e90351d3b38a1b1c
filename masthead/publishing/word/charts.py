"""Charts as Word's own, so that an editor can restyle them and open their data."""

from collections.abc import Sequence
from html import escape

from masthead.publishing.claim_table import Row, saved, workbook
from masthead.publishing.document.drawing import has_room_for_values, label_share
from masthead.publishing.document.plots import ticks
from masthead.publishing.elements import ChartBlock, Plot
from masthead.publishing.layout import width_of

CHART = "http://schemas.openxmlformats.org/drawingml/2006/chart"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FONT = '<a:latin typeface="Arial"/>'
_EMU_PER_POINT = 12700
_MARGIN = 26  # In points, above the bars for a heading and below them for a legend.


def chart(plots: Sequence[Plot], panel: int) -> tuple[bytes, bytes]:
    """One panel's XML, and the workbook that its relationship `rId1` must lead to."""
    plot = plots[panel]
    is_beside = plot.kind == "bar" and len(plots) > 1
    # Years that the table skips get empty rows, which keeps the spacing true.
    rows: list[Row] = [["", *[None] * len(plot.series)] for _ in range(plot.steps[-1] + 1)]
    for index, step in enumerate(plot.steps):
        rows[step] = [plot.labels[index], *(series.values[index] for series in plot.series)]
    series = "".join(_series(plot, index, rows) for index in range(len(plot.series)))
    axes = _set("axId", 1) + _set("axId", 2)
    if plot.kind == "bar":
        head = _set("barDir", "bar") + _set("grouping", "clustered") + _set("varyColors", 0)
        body = _tag("barChart", head, series, _set("gapWidth", 45), axes)
    else:
        head = _set("grouping", "standard") + _set("varyColors", 0)
        body = _tag("lineChart", head, series, _set("marker", 1), axes)
    legend = _tag("legend", _set("legendPos", "b"), _set("overlay", 0))
    content = _tag(
        "chart",
        _title(plot.measure) if plot.measure else "",
        _set("autoTitleDeleted", int(not plot.measure)),
        _tag(
            "plotArea",
            _aligned(plots, panel) if is_beside else "",
            body,
            _axes(plot, has_labels=not (is_beside and panel), is_alone=not is_beside),
        ),
        legend if len(plot.series) > 1 else "",
        _set("plotVisOnly", 1),
        _set("dispBlanksAs", "span"),
    )
    xml = (
        f'<c:chartSpace xmlns:c="{CHART}" xmlns:a="{DRAWING}" xmlns:r="{_RELATIONSHIPS}">'
        f"{_set('roundedCorners', 0)}{content}<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>"
        f'<c:txPr><a:bodyPr/><a:p><a:pPr><a:defRPr sz="850">{_FONT}</a:defRPr></a:pPr></a:p>'
        "</c:txPr>"
        f'<c:externalData r:id="rId1">{_set("autoUpdate", 0)}</c:externalData></c:chartSpace>'
    )
    book, _ = workbook([["", *(series.name for series in plot.series)], *rows])
    return xml.encode(), saved(book)


def frame(figure: ChartBlock, panel: int, relationship: str, points: float) -> str:
    """The XML run that shows one panel. `points` is the width of the whole chart."""
    plots, title, number = figure.plots, str(figure.caption), figure.index * 10 + panel
    height = _height(plots)
    if plots[0].kind == "bar":
        points = (points - 2) * _width_share(plots, panel)
    return (
        f'<w:r><w:drawing><wp:inline><wp:extent cx="{round(points * _EMU_PER_POINT)}" '
        f'cy="{height * _EMU_PER_POINT}"/><wp:docPr id="{9000 + number}" name="Chart {number}" '
        f'descr="{escape(title)}"/><a:graphic xmlns:a="{DRAWING}"><a:graphicData uri="{CHART}">'
        f'<c:chart xmlns:c="{CHART}" r:id="{relationship}"/>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def _height(plots: Sequence[Plot]) -> int:
    if plots[0].kind == "line":
        return 190 if len(plots) == 1 else 140
    most = max(len(plot.series) for plot in plots)
    lines = 1 + int(max(map(width_of, plots[0].labels)) // (18 if len(plots) == 1 else 12))
    return min(620, 2 * _MARGIN + len(plots[0].labels) * (6 + 11 * max(most, lines)))


def _width_share(plots: Sequence[Plot], panel: int) -> float:
    labels = label_share(plots)
    return (1 - labels) / len(plots) + (0 if panel else labels)


def _aligned(plots: Sequence[Plot], panel: int) -> str:
    """Panels side by side share the first one's labels, so their bars must be level."""
    left = 0.03 if panel else 0.03 + label_share(plots) / _width_share(plots, 0)
    top = _MARGIN / _height(plots)
    box = {"x": left, "y": top, "w": 0.98 - left, "h": 1 - 2 * top}
    modes = _set("layoutTarget", "inner") + _set("xMode", "edge") + _set("yMode", "edge")
    sizes = (_set(name, f"{share:.4f}") for name, share in box.items())
    return _tag("layout", _tag("manualLayout", modes, *sizes))


def _tag(name: str, *content: str) -> str:
    return f"<c:{name}>{''.join(content)}</c:{name}>"


def _set(name: str, value: str | int) -> str:
    return f'<c:{name} val="{value}"/>'


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


def _title(text: str) -> str:
    look = f'<a:rPr sz="900" b="0">{_fill("56616D")}{_FONT}</a:rPr>'
    run = f"<a:r>{look}<a:t>{escape(text)}</a:t></a:r>"
    return _tag(
        "title", _tag("tx", _tag("rich", f"<a:bodyPr/><a:p>{run}</a:p>")), _set("overlay", 0)
    )


def _cells(kind: str, cells: str, values: Row) -> str:
    points = (
        f'<c:pt idx="{index}">{_tag("v", escape(str(value)))}</c:pt>'
        for index, value in enumerate(values)
        if value is not None
    )
    cache = _tag(f"{kind}Cache", _set("ptCount", len(values)), *points)
    return _tag(f"{kind}Ref", _tag("f", f"Sheet!{cells}"), cache)


def _number_format(plot: Plot) -> str:
    places = max(len(f"{value:.4f}".rstrip("0").partition(".")[2]) for value in plot.values)
    code = ("#,##0." + "0" * places).rstrip(".")
    if any(text.endswith("%") for series in plot.series for text in series.shown):
        code += r"\%"
    return f'<c:numFmt formatCode="{code}" sourceLinked="0"/>'


def _series(plot: Plot, index: int, rows: list[Row]) -> str:
    column, last, fill = "BCDEFG"[index], len(rows) + 1, _fill(plot.series[index].colour)
    is_bar = plot.kind == "bar"
    if is_bar:
        look = _tag("spPr", fill) + _set("invertIfNegative", 0)
    else:
        marker = _tag("marker", _set("symbol", "circle"), _set("size", 5), _tag("spPr", fill))
        look = _tag("spPr", f'<a:ln w="22225">{fill}</a:ln>') + marker
    shown = ("LegendKey", "Val", "CatName", "SerName", "Percent", "BubbleSize")
    labels = _tag(
        "dLbls",
        _number_format(plot),
        _set("dLblPos", "outEnd" if is_bar else "t"),
        *(_set(f"show{name}", int(name == "Val")) for name in shown),
    )
    return _tag(
        "ser",
        _set("idx", index),
        _set("order", index),
        _tag("tx", _cells("str", f"${column}$1", [plot.series[index].name])),
        look,
        labels if is_bar or has_room_for_values(plot) else "",
        _tag("cat", _cells("str", f"$A$2:$A${last}", [row[0] for row in rows])),
        _tag("val", _cells("num", f"${column}$2:${column}${last}", [r[index + 1] for r in rows])),
        "" if is_bar else _set("smooth", 0),
    )


def _axes(plot: Plot, *, has_labels: bool, is_alone: bool) -> str:
    is_bar = plot.kind == "bar"
    no_ticks = _set("majorTickMark", "none") + _set("minorTickMark", "none")
    marks = ticks(plot)
    scale = _set("min", f"{marks[0]:.12g}")
    if is_bar:  # With room for the figure at the end of the longest bar.
        low, high = min(0, *plot.values), max(0, *plot.values)
        room = (high - low or 1) * (0.22 if is_alone else 0.6)
        scale = _set("max", f"{high + room:.12g}") + _set("min", f"{low and low - room:.12g}")
    grid = _tag("majorGridlines", _tag("spPr", f"<a:ln>{_fill('DDE2E7')}</a:ln>"))
    return _tag(
        "catAx",
        _set("axId", 1),
        _tag("scaling", _set("orientation", "maxMin" if is_bar else "minMax")),
        _set("delete", 0),
        _set("axPos", "l" if is_bar else "b"),
        no_ticks,
        _set("tickLblPos", "low" if has_labels else "none"),
        _set("crossAx", 2),
        _set("crosses", "autoZero"),
        _set("tickLblSkip", 1),  # Or Word would drop the labels that it finds crowded.
    ) + _tag(
        "valAx",
        _set("axId", 2),
        _tag("scaling", _set("orientation", "minMax"), scale),
        _set("delete", int(is_bar)),
        _set("axPos", "b" if is_bar else "l"),
        "" if is_bar else grid,
        _number_format(plot),
        no_ticks,
        _set("tickLblPos", "nextTo"),
        _tag("spPr", "<a:ln><a:noFill/></a:ln>"),
        _set("crossAx", 1),
        _set("crosses", "autoZero"),
        _set("crossBetween", "between"),
        "" if is_bar else _set("majorUnit", f"{marks[1] - marks[0]:.6g}"),
    )
