"""Draws a chart as SVG, with every label whole. Bars stand side by side, and lines are stacked."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate, pairwise

from masthead.publishing.document.plots import ticks
from masthead.publishing.elements import Plot
from masthead.publishing.layout import width_of
from masthead.text import CJK

PAGE_WIDTH, PHONE_WIDTH = 600, 340
_EM, _LEADING = 12, 14
_GREY, _GRID = "#56616d", "#dde2e7"
_LINE_HEIGHT = 160
_GUTTER = 14
_LABEL_EMS, _LABEL_EMS_BESIDE_PANELS, _UPRIGHT_LABEL_EMS = 18, 12, 9
_MOST_LABEL_LINES = 3
_SHORTEST_AXIS = 50
_FONTS = "Source Sans Pro, Masthead CJK, DejaVu Sans, Noto Subset, system-ui, sans-serif"
_WORD = re.compile(rf"[{CJK}][）。，]?|[^\s{CJK}]+\s*|\s+")


def legible(plots: Sequence[Plot], whole: int = PAGE_WIDTH) -> bool:
    """Whether the chart has room for all its labels, when its `whole` width is that."""
    if not plots:
        return False
    if plots[0].kind == "line":
        gap = min(_gap(plot, whole) for plot in plots)
        return _fit_across(plots[0].labels, gap) or (
            gap > _EM and _widest(plots[0].labels) <= _UPRIGHT_LABEL_EMS * _EM
        )
    width, labels = _panel_width(plots, whole), _bar_labels(plots, whole)
    lines = [line for label in labels for line in label]
    keys = [text for plot in plots for text in (plot.measure, *(s.name for s in plot.series))]
    return (
        max(map(len, labels)) <= _MOST_LABEL_LINES * PAGE_WIDTH / whole
        and _widest(lines) <= _LABEL_EMS * _EM
        and all(_widest(_wrapped(text, width - 15)) <= width for text in keys)
        and all(width - sum(_figure_room(plot)) >= _SHORTEST_AXIS for plot in plots)
    )


def svg(plots: Sequence[Plot], title: str, whole: int = PAGE_WIDTH) -> str:
    shapes, height = (_bars if plots[0].kind == "bar" else _lines)(plots, whole)
    return (
        f'<svg viewBox="0 0 {whole} {height:.0f}" role="img" aria-label="{escape(title)}" '
        f'font-size="{_EM}" font-family="{_FONTS}">{"".join(shapes)}</svg>'
    )


def svgs_for_a_phone(plots: Sequence[Plot], title: str) -> list[str]:
    """Narrow drawings, with one panel below another. None, if the labels would not fit."""
    groups = [[plot] for plot in plots] if plots[0].kind == "bar" else [list(plots)]
    if not all(legible(group, PHONE_WIDTH) for group in groups):
        return []
    return [svg(group, title, PHONE_WIDTH) for group in groups]


def label_share(plots: Sequence[Plot]) -> float:
    """How much of a bar chart's width its labels take."""
    return 1 - len(plots) * (_panel_width(plots, PAGE_WIDTH) + _GUTTER) / PAGE_WIDTH


def has_room_for_values(plot: Plot, whole: int = PAGE_WIDTH) -> bool:
    """Either all the points of a line are labelled with their figures, or none is."""
    return len(plot.series) == 1 and _widest(plot.series[0].shown) + 4 <= _gap(plot, whole)


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = "#1c232b") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{fill}">{escape(text)}</text>'
    )


def _rule(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="#{colour}"/>'


def _widest(texts: Sequence[str]) -> float:
    return max(map(width_of, texts), default=0) * _EM


def _wrapped(text: str, width: float) -> list[str]:
    lines = [""]
    for word in _WORD.findall(text):
        if lines[-1] and width_of((lines[-1] + word).rstrip()) * _EM > width:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines if line.strip()]


def _key(plot: Plot, left: float, top: float, width: float) -> tuple[list[str], float]:
    """The axis's label and the legend, and the height at which they end."""
    shapes, y = [], top
    for line in _wrapped(plot.measure, width):
        y += _LEADING
        shapes.append(_text(left, y - 2, line, fill=_GREY))
    x = left + width
    for series in plot.series if plot.series[1:] else ():
        lines = _wrapped(series.name, width - 15)
        if x + _widest(lines) + 15 > left + width:
            x, y = left, y + _LEADING + 2
        shapes.append(_box(x, y - 12, 10, 10, series.colour))
        shapes += [_text(x + 15, y - 3 + n * _LEADING, line) for n, line in enumerate(lines)]
        x, y = x + _widest(lines) + 30, y + _LEADING * len(lines[1:])
    return shapes, y + 4


def _bar_labels(plots: Sequence[Plot], whole: int) -> list[list[str]]:
    ems = _LABEL_EMS if len(plots) == 1 else _LABEL_EMS_BESIDE_PANELS
    return [_wrapped(label, ems * _EM * whole / PAGE_WIDTH) for label in plots[0].labels]


def _panel_width(plots: Sequence[Plot], whole: int) -> float:
    names = _widest([line for label in _bar_labels(plots, whole) for line in label]) + 4
    return (whole - names) / len(plots) - _GUTTER


def _figure_room(plot: Plot) -> tuple[float, float]:
    """The room that the bars' figures need, to the left of the axis and to its right."""
    shown = [(v or 0, t) for s in plot.series for v, t in zip(s.values, s.shown, strict=True)]
    left, right = ([t for v, t in shown if (v < 0) == side] for side in (True, False))
    return _widest(left) + 8 * bool(left), _widest(right) + 8


def _bars(plots: Sequence[Plot], whole: int) -> tuple[list[str], float]:
    """Bars lie on their sides, which leaves room for long names, and always start from zero."""
    labels, width = _bar_labels(plots, whole), _panel_width(plots, whole)
    lefts = [whole - (len(plots) - n) * (width + _GUTTER) + _GUTTER for n in range(len(plots))]
    keys = [_key(plot, left, 0, width) for plot, left in zip(plots, lefts, strict=True)]
    most = max(len(plot.series) for plot in plots)
    thickness = 16 if most == 1 else 13
    heights = [max(most * (thickness + 1), len(label) * _LEADING) + 7 for label in labels]
    edges = list(accumulate(heights, initial=max(bottom for _, bottom in keys)))
    middles = [(above + below) / 2 for above, below in pairwise(edges)]
    shapes = [shape for key, _ in keys for shape in key]
    for label, middle in zip(labels, middles, strict=True):
        first = middle + 4 - _LEADING * (len(label) - 1) / 2
        shapes += [
            _text(lefts[0] - 10, first + n * _LEADING, line, "end") for n, line in enumerate(label)
        ]
    for plot, left in zip(plots, lefts, strict=True):
        low, high = min(0, *plot.values), max(0, *plot.values)
        before, after = _figure_room(plot)
        scale = (width - before - after) / (high - low or 1)
        zero = left + before - low * scale
        for index, middle in enumerate(middles):
            y = middle - len(plot.series) * (thickness + 1) / 2
            for series in plot.series:
                length = (series.values[index] or 0) * scale
                x, anchor = (length - 5, "end") if length < 0 else (length + 5, "start")
                shapes += [
                    _box(zero + min(0, length), y, abs(length), thickness, series.colour),
                    _text(zero + x, y + thickness / 2 + 4, series.shown[index], anchor, _GREY),
                ]
                y += thickness + 1
        shapes.append(_rule(zero, edges[0], zero, edges[-1], _GREY))
    return shapes, edges[-1] + 2


def _marks(plot: Plot) -> list[str]:
    return [f"{tick:,.12g}".replace("-", "−") for tick in ticks(plot)]


def _places(plot: Plot, axis: float, whole: int) -> list[float]:
    """Each point stands in the middle of its own share of the width."""
    share = (whole - axis) / (plot.steps[-1] + 1)
    margin = max(share / 2, min(24, _widest(plot.labels) / 2))
    return [axis + margin + (whole - axis - 2 * margin) * s / plot.steps[-1] for s in plot.steps]


def _gap(plot: Plot, whole: int) -> float:
    return min(b - a for a, b in pairwise(_places(plot, _widest(_marks(plot)) + 14, whole)))


def _fit_across(labels: Sequence[str], gap: float) -> bool:
    wrapped = [_wrapped(label, gap - 4) for label in labels]
    return all(len(lines) <= 2 and _widest(lines) <= gap - 4 for lines in wrapped)


def _lines(plots: Sequence[Plot], whole: int) -> tuple[list[str], float]:
    axis = max(_widest(_marks(plot)) for plot in plots) + 14
    xs, labels = _places(plots[0], axis, whole), plots[0].labels
    shapes, bottom = [], -12.0
    for plot in plots:
        key, top = _key(plot, 0, bottom + 12, whole)
        bottom = top + 20 + (_LINE_HEIGHT if len(plots) == 1 else _LINE_HEIGHT * 0.6)
        shapes += [*key, *_line_panel(plot, xs, axis, top + 20, bottom, whole)]
    gap = min(_gap(plot, whole) for plot in plots)
    if _fit_across(labels, gap):
        wrapped = [_wrapped(label, gap - 4) for label in labels]
        for x, lines in zip(xs, wrapped, strict=True):
            shapes += [
                _text(x, bottom + 18 + n * _LEADING, t, "middle") for n, t in enumerate(lines)
            ]
        return shapes, bottom + 12 + _LEADING * max(map(len, wrapped))
    for x, label in zip(xs, labels, strict=True):
        turn = f"rotate(-90 {x + 4:.1f} {bottom + 8:.1f})"
        shapes.append(f'<g transform="{turn}">{_text(x + 4, bottom + 8, label, "end")}</g>')
    return shapes, bottom + 16 + _widest(labels)


def _line_panel(
    plot: Plot, xs: Sequence[float], axis: float, top: float, bottom: float, whole: int
) -> Iterator[str]:
    levels = ticks(plot)

    def y_of(value: float) -> float:
        return bottom - (bottom - top) * (value - levels[0]) / (levels[-1] - levels[0])

    for tick, mark in zip(levels, _marks(plot), strict=True):
        yield _rule(axis, y_of(tick), whole, y_of(tick), _GRID if tick else _GREY)
        yield _text(axis - 6, y_of(tick) + 4, mark, "end", _GREY)
    for series in plot.series:
        placed = zip(xs, series.values, series.shown, strict=True)
        points = [(x, y_of(value), shown) for x, value, shown in placed if value is not None]
        for x, y, shown in points if has_room_for_values(plot, whole) else ():
            # The figure gets a white ground, or a grid line could hide a minus sign.
            yield _box(x - _widest([shown]) / 2, y - 20, _widest([shown]), _EM, "FFFFFF")
            yield _text(x, y - 10, shown, "middle")
        path, colour = "L".join(f"{x:.1f} {y:.1f}" for x, y, _ in points), f"#{series.colour}"
        yield f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y, _ in points
        )
