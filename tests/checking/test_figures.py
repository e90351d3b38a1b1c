import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.checking.figures.matching import missing
from masthead.checking.figures.quantities import read_figures
from masthead.checking.figures.tables import in_their_table
from masthead.checking.grounding import is_grounded, scrub

# What a source says; honest ways to write it; changed figures.
CASES = [
    ("$1.2 billion", "1,200 million dollars|12亿美元|12億美元|US$1.2bn|USD 1,200m|$1.2B",
     "$1.2 million|€1.2 billion|$1.3 billion|1.2亿美元|12亿元|$1.23 billion"),
    ("1,234,567 people", "1.2 million|about 1.23 million|123万|1 234 567"
        "|over a million|一百二十三万",
     "1.3 million|1,234,568|more than 1.3 million|under 1.2 million"),
    ("rose 4.2%", "4.2 percent|4%|4,2 %|百分之四点二|百分之4.2|增长４.２％|up 4.2 per cent",
     "4.2 percentage points|4.2个百分点|5%|42%|fell 4.2%|-4.2%|下降4.2%|4.2 times"),
    ("a 0.5 percentage point cut", "50 basis points|0.5个百分点|0.5pp", "0.5%|5 basis points"),
    ("growth was -3.1%", "−3.1%|fell 3.1%|下降3.1%|3.1% lower", "3.1%|+3.1%|rose by 3.1%"),
    ("it costs $310 of $770, or 12% with 5%", "the bill (diesel) minus $310|12% minus 5%",
     "a balance of minus $310|it was minus $310|growth averaged minus 5%"),
    ("Net | △525", "-525|a loss of 525", "+525|a gain of 525"),
    ("it fell by 7%", "-7%|down 7%|a 7% fall", "grew 7%"),
    ("100 km", "62 miles|100,000 m|100公里|100千米|a hundred kilometres", "100 miles|100 kg|100 m"),
    ("it was -40 °C, then 100 °C", "212 °F|零下40℃", "100 °F"),
    ("3万千瓦", "30 MW|30,000 kW", "3 MW"),
    ("18 months", "1.5 years|eighteen months|18个月", "18 years|18 days"),
    ("5 March 2022", "March 5, 2022|2022-03-05|2022年3月5日|二〇二二年三月五日|Mar. 2022|in 2022"
     "|05/03/2022|in March|the 2020s|the 21st century|5th of March",
     "March 6, 2022|5 April 2022|March 2021|2022年5月3日|in April|in 2021|the 1990s|2,000 people"),
    ("In 1952 they met. On July 19 it began.", "19 July 1952|1952年7月", "19 July 1953"),
    ("3–5 March 2020", "March 3, 2020|March 5, 2020", "March 6, 2020"),
    ("the 1990s", "20世纪90年代|1990年代|the '90s", "the 1980s|in 1995"),
    ("1914–18", "1914 to 1918|1918年", "1914–19"),
    ("$3-5 million", "$3 million to $5 million|300万至500万美元", "$3-6 million|$3-5 billion"),
    ("10 to 20%", "10%-20%|between 10% and 20%", "15%"),
    ("twenty-five thousand", "25,000|2.5万|两万五|25k", "2,500|twenty-six thousand"),
    ("3亿2000万元", "320 million yuan|RMB 320m|3.2亿元", "$320 million|3亿3000万元"),
    ("1.2万亿", "1.2 trillion|12000亿", "1.2 billion"),
    ("three plants", "3 plants|三座工厂", "four plants|四座工厂|13 plants"),
    ("66.5% agreed", "two-thirds|三分之二|two in three", "three-quarters|half of them|七成五"),
    ("one in five", "20%|a fifth of them|两成", "25%|one in ten"),
    ("Es waren 1.234,5 Tonnen und 2.500 Menschen", "1,234.5 tonnes|2,500 people", "12,345"),
    ("| Revenue (USD million) |\n| 1,200 |", "$1.2 billion|1,200", "$1.2 million"),
    ("单位：万元\n营业收入 12,345.67", "1.23亿元", "12.3亿元"),
    ("region | share\nNorth | 0.25", "25%", "2.5%"),
    ("GPT-4 and 2.5e6 tokens", "GPT-4|2.5 million|2.5 × 10^6|COVID-19|CO2", "GPT-5|2.5e7"),
    ("10⁶ cycles, 412³ parts", "a million|412 parts", "106|4123"),
    ("17,000 people per square mile", "about 6,600 per km²|每平方公里约6600人|6,564 people/km2",
     "6,600 per square mile|about 7,900 per km²|6,600 people"),
    ("21 people[7]", "about 20 people", "20 people|7 people"),
    ("both sexes, 领土之一", "two sexes", "2 weeks|1个领土"),
    ("民國38年", "1949年", "1950年"),
    ("more than 500 died", "over 500|at least 500|no fewer than 500|不少于500人",
     "fewer than 500|at most 500|no more than 500|不足500人|不超过500人"),
    ("it never fell below 40", "above 40", "under 40"),
    ("sales in FY23", "fiscal 2023|FY2023|2023财年|FY 23", "fiscal 2024|FY24"),
    ("sales in fiscal 2023", "FY23", "FY22"),
    ("output rose 25%", "rose by a quarter.|raised by a third party",
     "rose by a third.|rose by half in a year"),
    ("he came 3rd", "ranked third", "ranked fifth"),
]  # fmt: skip


def absent(claim, source):
    return missing(read_figures(claim), claim, [source])


@pytest.mark.parametrize(
    ("source", "claim"), [(source, each) for source, same, _ in CASES for each in same.split("|")]
)
def test_honest_reformatting_passes(source, claim):
    assert read_figures(claim)
    assert not absent(claim, source)


@pytest.mark.parametrize(
    ("source", "claim"), [(source, each) for source, _, other in CASES for each in other.split("|")]
)
def test_a_changed_figure_fails(source, claim):
    assert absent(claim, source)


@pytest.mark.parametrize(
    "text",
    [
        "It is one of the first, and the two sides agree that no one may leave.",
        "Millions of people, in the second half of the year, used third-party tools.",
        "这十分重要，一些四川企业万一失败，两者千万不要一起，数十家公司第一次统一。",
        "It has aims: (1) speed; (2) thrift.",
    ],
)
def test_idioms_are_not_figures(text):
    assert not absent(text, "Nothing here.")


def test_scrub_masks_only_what_is_unknown():
    known = ["Sales rose 4% in 2023. See https://example.com/a for “the full annual story”."]
    text = "Three risks: 4% or 9**1**% in 2023, “a made-up line”, https://example.com/b"
    assert scrub(text, known) == "Three risks: 4% or … in 2023, …, …"
    assert scrub("**4%** at https://example.com/a", known) == "**4%** at https://example.com/a"
    assert not is_grounded(text, known)


PIECES = (
    "0 1 25 2020 , . - / % $ m million half a in of May 年 月 日 万 亿 点 分之 十 两 成 ½ ٣ s x"
)
figure_like = st.lists(st.sampled_from([*PIECES.split(), " ", " "]), max_size=12).map("".join)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(figure_like | st.text(max_size=30))
def test_a_text_carries_its_own_figures_and_scrubbing_leaves_no_others(text):
    assert not absent(text, text)
    assert is_grounded(scrub(text, []), [])


@settings(derandomize=True, deadline=None)
@given(st.integers(11, 99_999).filter(lambda number: number % 10), st.integers(1, 9))
def test_scales_agree_between_languages(number, change):
    source = f"{number * 10_000:,} people"
    assert not absent(f"{number}万人", source)
    assert not absent(f"{number / 100:.2f} million", source)
    assert absent(f"{(number + change) * 10_000 + 1:,}", source)


@pytest.mark.parametrize(
    ("caption", "note"), [("Cost ($).", "$"), ("Fuel (litres). Cost ($).", "")]
)
def test_a_figure_is_not_shown_with_the_unit_of_another_column(caption, note):
    text = f"{caption}\nroute: All; fuel: 550000; cost: 770000"
    assert in_their_table(read_figures(text), text, "")[-1].note == note
