import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from masthead.publishing.drawing import svg
from masthead.publishing.parsing import parse
from masthead.publishing.plots import plot_of
from masthead.publishing.word.charts import chart
from tests.publishing.reading import page_of, text_of
from tests.publishing.samples import ENGLISH


def plot(header, *rows, kind="bar"):
    lines = (header, "|".join("-" * len(header.split("|"))), *rows)
    return plot_of(parse("\n".join(f"|{line}|" for line in lines))[0], kind)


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


def test_only_columns_in_one_unit_share_a_chart_and_totals_are_left_out():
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
    picture = etree.fromstring(svg(found, "Title"))
    _, _, width, height = map(float, picture.get("viewBox").split())
    assert all(0 <= float(x) <= width for x in picture.xpath("//@x | //@cx"))
    assert all(0 <= float(y) <= height for y in picture.xpath("//@y | //@cy"))
    etree.fromstring(chart(found)[0])
