import pytest
from hypothesis import given
from hypothesis import strategies as st

from masthead.privacy.gate import Gate
from masthead.privacy.wording import Texts

OWN = ["Compare our prices with the market", "比较我们和市场的价格", "Rotterdam"]
PUBLIC = [
    "Lavazza sells wholesale coffee at $18.40 a kilo from a blue van. Sky-high rents hurt.",
    "Its cold brew bottles vary.",
    "宁德时代的储能电芯均价为0.35元。",
]
PRIVATE = [
    "Product: Espresso Beans; Customer: Henderson; Price: 21.75; Code: KX-500",
    "We sell coffee to Zorvexa for $48,213 a year, from Rotterdam. Lavazza is our rival. Under "
    "Project Blue Sky we launch Falcon in May. We will quietly close the northern roasting plant "
    "next winter. Our cold brew bottles and smartphone stands sell well, "
    "as do green oat milk cartons.",
    "我们的锂电池储能系统售价为每千瓦时1280元。王建国负责“灯塔”，并将收购远景智造有限公司。"
    "蓝海计划预计裁员三百人。管理层决定悄悄关闭北方工厂。客户是泽沃克萨。",
]


def gate(**more):
    return Gate(Texts.of(OWN), Texts.of(PUBLIC), Texts.of(PRIVATE), **more)


@pytest.mark.parametrize(
    "query",
    [
        "wholesale espresso beans price per kilo",
        "Coffee Market Prices Overview",
        "Lavazza wholesale price 18.40",
        "coffee wholesalers in Rotterdam",
        "cold brew bottles price comparison",
        "smartphone stands retail margin versus labour costs",
        "photovoltaic panel prices",
        "oat milk cartons price",
        "Lavazza v the regulator",
        "锂电池 储能系统 市场均价",
        "宁德时代 储能电芯 价格 对比",
        "儲能系統 市場價格",
        "云存储 收费标准",
    ],
)
def test_common_words_and_public_names_pass(query):
    assert gate().decide(query).sent == query


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("Zorvexa's coffee supplier", "coffee supplier"),
        ("coffee contract zorvexa 48213 $48,213/year", "coffee contract"),
        ("coffee contract 48.2k forty-eight thousand", "coffee contract"),  # Worked out.
        ("KX-500 espresso price 21.75", "espresso price"),
        ("henderson coffee orders", "coffee orders"),
        ("coffee prices site:zorvexa.example", "coffee prices"),
        ("falcon coffee launch", "coffee launch"),
        ("blue sky coffee rumours", "coffee rumours"),
        ("Lighthouse battery launch", "battery launch"),  # Translated.
        ("coffee firms that quietly close the northern roasting plant", "coffee firms that the"),
        ("green oat milk cartons price", "oat milk cartons price"),
        ("coffee firms close northern roasting sites", "coffee firms sites"),
        ("Zorvexa prices", ""),
        ("储能系统 1280元 报价", "储能系统 元 报价"),
        ("王建國 儲能 行情", "儲能 行情"),
        ("泽沃克萨储能采购", "储能采购"),
        ("灯塔 储能 行情", "储能 行情"),
        ("远景智造 储能 行情", "储能 行情"),
        ("蓝海计划 储能 行情 三百", "储能 行情"),
        ("储能 行情 管理层决定悄悄关闭北方工厂", "储能 行情"),
    ],
)
def test_private_names_figures_and_phrases_are_held_back(query, sent):
    decision = gate().decide(query)
    assert decision.sent == sent
    assert decision.held and all(piece in query for piece in decision.held)


def test_a_name_that_is_in_no_text_passes_only_if_nothing_private_could_hide_in_it():
    query = "Starbucks Zorvexa coffee prices 2019"
    assert gate().decide(query).held == ("Starbucks Zorvexa", "2019")
    assert gate(is_strict=False).decide(query).held == ("Zorvexa",)


@given(
    st.text(max_size=30),
    st.sampled_from(["Zorvexa", "zorvexa", "ＺＯＲＶＥＸＡ", "48,213", "KX-500", "泽沃克萨"]),
    st.text(max_size=30),
)
def test_no_text_around_a_secret_gets_it_through(before, secret, after):
    glued = gate().decide(f"coffee prices {before}{secret}{after}").sent
    assert secret not in glued
