"""Draws a chart as SVG."""

from html import escape

from masthead.publishing.layout import cut_to, width_of
from masthead.publishing.plots import COLOURS, ticks
from masthead.publishing.tree import Plot

_WIDTH = 600
_EM = 12
_GREY, _GRID = "#56616d", "#dde2e7"
_LINE_HEIGHT = 160
_FONTS = "Source Sans Pro, Masthead CJK, DejaVu Sans, Noto Subset, system-ui, sans-serif"


def svg(plot: Plot, title: str) -> str:
    key, top = _key(plot)
    shapes, height = (_bars if plot.kind == "bar" else _lines)(plot, top)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {height:.0f}" role="img" aria-label="{escape(title)}" '
        f'font-size="{_EM}" font-family="{_FONTS}">'
        f"{''.join(key + shapes)}</svg>"
    )


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = "#1c232b") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{fill}">{escape(text)}</text>'
    )


def _rule(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="#{colour}"/>'


def _key(plot: Plot) -> tuple[list[str], float]:
    """What is measured, and which colour is which."""
    shapes = [_text(0, _EM, cut_to(plot.measure, _WIDTH / _EM), fill=_GREY)] if plot.measure else []
    x, y = 0.0, _EM + (18.0 if plot.measure else 0)
    if len(plot.series) == 1:
        return shapes, 24
    for series, colour in zip(plot.series, COLOURS, strict=False):
        name = cut_to(series.name, 40)
        width = width_of(name) * _EM + 32
        if x + width > _WIDTH:
            x, y = 0, y + 18
        shapes += [_box(x, y - 9, 10, 10, colour), _text(x + 15, y, name)]
        x += width
    return shapes, y + 14


def _bars(plot: Plot, top: float) -> tuple[list[str], float]:
    """Bars lie on their sides, which leaves room for long names, and always start from zero."""
    labels = [cut_to(label, 18) for label in plot.labels]
    low, high = min(0, *plot.values), max(0, *plot.values)
    names = max(map(width_of, labels)) * _EM + 4
    figures = max(width_of(cut_to(t, 12)) for s in plot.series for t in s.shown) * _EM + 10
    left = names + 8 + (figures if low < 0 else 0)
    scale = (_WIDTH - figures - left) / (high - low or 1)
    zero = left - low * scale
    thickness = 18 if len(plot.series) == 1 else 13
    shapes, y = [], top + 4
    for index, label in enumerate(labels):
        shapes.append(_text(names, y + (thickness + 1) * len(plot.series) / 2 + 4, label, "end"))
        for series, colour in zip(plot.series, COLOURS, strict=False):
            length = (series.values[index] or 0) * scale
            shapes.append(_box(zero + min(0, length), y, abs(length), thickness, colour))
            x, anchor = (zero + length - 5, "end") if length < 0 else (zero + length + 5, "start")
            shapes.append(
                _text(x, y + thickness / 2 + 4, cut_to(series.shown[index], 12), anchor, _GREY)
            )
            y += thickness + 1
        y += 7
    return [*shapes, _rule(zero, top, zero, y - 4, _GREY)], y


def _lines(plot: Plot, top: float) -> tuple[list[str], float]:
    levels = ticks(plot)
    marks = [f"{tick:,.12g}".replace("-", "−") for tick in levels]
    labels = [cut_to(label, 10) for label in plot.labels]
    axis = max(map(width_of, marks)) * _EM + 14
    room = max(map(width_of, labels)) * _EM + 8
    shown = max(width_of(text) for text in plot.series[0].shown) * _EM
    margin = min(60, max(room, shown) / 2 + 4)
    xs = [axis + margin + (_WIDTH - axis - 2 * margin) * s / plot.steps[-1] for s in plot.steps]
    bottom = top + 14 + _LINE_HEIGHT

    def y_of(value: float) -> float:
        return bottom - _LINE_HEIGHT * (value - levels[0]) / (levels[-1] - levels[0])

    shapes = []
    for tick, mark in zip(levels, marks, strict=True):
        shapes.append(_rule(axis, y_of(tick), _WIDTH, y_of(tick), _GRID if tick else _GREY))
        shapes.append(_text(axis - 6, y_of(tick) + 4, mark, "end", _GREY))
    shapes += [_text(xs[i], bottom + 18, labels[i], "middle") for i in _spaced(xs, room)]
    for series, colour in zip(plot.series, COLOURS, strict=False):
        points = [(x, y_of(v)) for x, v in zip(xs, series.values, strict=True) if v is not None]
        path = "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
        shapes.append(f'<path d="M{path}" fill="none" stroke="#{colour}" stroke-width="2"/>')
        shapes += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="#{colour}"/>' for x, y in points]
    if len(plot.series) == 1:
        series = plot.series[0]
        for index in _spaced(xs, shown + 6):
            if (value := series.values[index]) is not None:
                shapes.append(_text(xs[index], y_of(value) - 10, series.shown[index], "middle"))
    return shapes, bottom + 26


def _spaced(xs: list[float], room: float) -> list[int]:
    """The points that can be labelled without overlap, counting back from the last."""
    chosen = [len(xs) - 1]
    for index in reversed(range(len(xs) - 1)):
        if xs[chosen[-1]] - xs[index] >= room:
            chosen.append(index)
    return chosen
