import calendar
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from masthead.models.report_json import PlacedChart
from masthead.publishing.document.drawing import svg
from masthead.publishing.document.plots import plots_of
from masthead.publishing.formats import publish
from masthead.publishing.markdown.parsing import parse
from masthead.publishing.word.charts import chart
from tests.publishing.reading import find, page_of, text_of
from tests.publishing.samples import ENGLISH, report_of


def table(header, *rows):
    return "\n".join(
        f"|{line}|" for line in (header, "|".join("-" * len(header.split("|"))), *rows)
    )


def plot(header, *rows, kind="bar"):
    return next(iter(plots_of(parse(table(header, *rows))[0], kind)), None)


def charted(header, *rows, kind="bar", title="Title"):
    chart = PlacedChart(section=0, table=0, kind=kind, title=title)
    return report_of([("A", "body", table(header, *rows))], charts=(chart,))


def drawn(report):
    """Each piece of text in the picture."""
    return page_of(report).xpath("//svg//text/text()")


def word_charts(report):
    with zipfile.ZipFile(io.BytesIO(publish(report, "docx"))) as package:
        names = sorted(name for name in package.namelist() if name.startswith("word/charts/chart"))
        return [etree.fromstring(package.read(name)) for name in names]


@pytest.mark.parametrize(
    ("cells", "values", "measure"),
    [
        (("$900 million", "$1.2 billion"), (0.9, 1.2), "Sales ($ billion)"),
        (("9000万元", "1.2亿元"), (0.9, 1.2), "Sales (亿元)"),
        (("500 MW", "about 2 GW"), (0.5, 2), "Sales (GW)"),
        (("−4.5%", "+3%"), (-4.5, 3), "Sales (%)"),
        (("1,866 (2020)", "n/a", "(12)"), (1866, None, -12), "Sales"),
        (("$5/kWh", "$7/kWh"), (5, 7), "Sales ($ /kWh)"),
    ],
)
def test_figures_are_read_with_their_sign_scale_and_unit(cells, values, measure):
    found = plot("Name|Sales", *(f"x|{cell}" for cell in cells))
    assert found.series[0].values == pytest.approx(values)
    assert found.measure == measure


@pytest.mark.parametrize(
    "cells",
    [("high", "low"), ("3-5", "7", "9"), ("$5", "€7"), ("5%", "7 GW"), ("5",), ("5/day", "7/year")],
)
def test_a_table_that_would_be_misdrawn_gets_no_chart(cells):
    assert plot("Name|Value", *(f"x|{cell}" for cell in cells)) is None


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Layoffs|Closures", "40|31"),
        ("North|South|East|West|Centre", "5|6|7|8|9"),
        ("Jobs|Notices|Share", "3,684|39|6.9%"),
    ],
)
def test_a_chart_shows_every_series(header, cells, kind):
    report = charted(f"City|{header}", f"A|{cells}", f"B|{cells}", kind=kind)
    names = header.split("|")

    assert all(name in " ".join(drawn(report)) for name in names)
    assert [n for c in word_charts(report) for n in find(c, "//c:ser/c:tx//c:v/text()")] == names
    assert text_of(report, "md").count("xychart") == len(names)


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize(
    "labels",
    [
        [f"{month} 2015" for month in calendar.month_name[1:10]],
        [f"W{week} 2015" for week in range(1, 25)],
        [
            "DNC Parks & Resorts at Yosemite, Incorporated",
            "泰达宏利策略分级三十一号资产管理计划之二",
        ],
    ],
)
def test_a_chart_shows_every_label_whole(labels, kind):
    report = charted(
        "Name|Jobs", *(f"{label}|{n + 5}" for n, label in enumerate(labels)), kind=kind
    )

    shown = "".join(drawn(report)).replace(" ", "")
    assert all(label.replace(" ", "") in shown for label in labels)
    assert find(word_charts(report)[0], "//c:tickLblSkip/@val") == ["1"]


@pytest.mark.parametrize(
    "report",
    [
        charted("Name|Jobs|Pay", "A|5|$3-5", "B|6|$7"),
        charted("Name|a|b|c|d", "A|5|5%|$5|5 GW", "B|6|6%|$6|6 GW"),
        charted("Name|Jobs", f"{'A very long name ' * 9}|5", "B|6"),
        charted("Day|Jobs", *(f"Day {n}|{n}" for n in range(60)), kind="line"),
    ],
)
def test_a_chart_that_could_not_show_everything_is_not_drawn(report):
    assert (drawn(report), word_charts(report)) == ([], [])
    assert "Figure" not in text_of(report, "md")


@pytest.mark.parametrize("title", ["Jobs lost", "Jobs lost by city", ""])
def test_a_chart_has_its_title_once(title):
    report = charted("City|Jobs lost", "A|5", "B|6", title=title)

    assert page_of(report).xpath("//figure")[0].text_content().count("Jobs lost") == 1
    assert not find(word_charts(report)[0], "//c:title")


def test_columns_in_one_unit_share_an_axis_and_totals_are_left_out():
    found = plot(
        "Firm|Founded|2023|Staff|2024", "A|1990|5%|10|6%", "B|2001|7%|20|8%", "Total||12%|30|14%"
    )
    assert [series.name for series in found.series] == ["2023", "2024"]
    assert found.labels == ("A", "B")


def test_years_are_put_in_order_and_spaced_truly():
    found = plot("Year|Units", "2020|3", "1990|1", "2000|2", kind="line")
    assert (found.series[0].values, found.steps) == ((1, 2, 3), (0, 1, 3))


def test_bars_are_as_long_as_their_figures_and_the_chart_names_its_source():
    figure = page_of(ENGLISH).xpath("//figure")[1]
    lengths = [float(width) for width in figure.xpath(".//rect[@height=13]/@width")]
    assert [1200 * n / lengths[0] for n in lengths] == pytest.approx([1200, 900, 300, 450], abs=1)
    assert "Source: Orders by region [4]" in figure.text_content()
    assert "line [61000, 84000, 131000, 186000]" in text_of(ENGLISH, "md")


@given(
    st.lists(st.decimals(-(10**12), 10**12, places=3), min_size=2, max_size=12),
    st.sampled_from(["bar", "line"]),
)
def test_any_figures_are_drawn_inside_the_picture(values, kind):
    found = plot("Name|Value", *(f"n{i}|{value:,}" for i, value in enumerate(values)), kind=kind)
    assert found.values == pytest.approx([float(value) for value in values])
    picture = etree.fromstring(svg([found], "Title"))
    _, _, width, height = map(float, picture.get("viewBox").split())
    assert all(0 <= float(x) <= width for x in picture.xpath("//@x | //@cx"))
    assert all(0 <= float(y) <= height for y in picture.xpath("//@y | //@cy"))
    etree.fromstring(chart([found], 0)[0])
