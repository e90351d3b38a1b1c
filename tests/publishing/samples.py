"""Two small reports that use every feature. Their sources and figures are invented."""

import re

from masthead.models.claims import Claim, Derivation, Removal
from masthead.models.evidence import Passage, Source
from masthead.models.report import Change, MemoryNote, Skipped
from masthead.models.report_json import PlacedChart, ReportJson, SectionText
from masthead.publishing.loading.folding import Folder
from masthead.wording import plain

RETRIEVED = "2026-03-04T09:30:00Z"
SOURCES = (
    Source(
        id="file",
        kind="document",
        title="Board paper on the grid",
        file="board-paper.pdf",
        retrieved_at=RETRIEVED,
    ),
    Source(
        id="agency",
        title="Heat pumps in Norland: market review",
        url="https://energy.example.org/review_(2025)?a=1&b=2",
        authors=("Jane Doe", "Piet van Dijk"),
        publisher="Norland Energy Agency",
        published="2025-11-20",
        retrieved_at=RETRIEVED,
    ),
    Source(
        id="news",
        title="Are installers keeping up?",
        url="https://news.example.com/installers",
        retrieved_at=RETRIEVED,
    ),
    Source(
        id="rows",
        kind="query",
        title="Orders by region",
        file="warehouse",
        query="SELECT region, sum(units) FROM orders GROUP BY 1",
        retrieved_at=RETRIEVED,
    ),
)


def report_of(sections, passages=(), sources=SOURCES, details=None, **fields):
    """In `sections`, `⟦text¦p1,p2⟧` is a claim and its passages. `details` go by claim id."""
    claims, written = [], []

    def mark(found):
        name = f"c{len(claims) + 1}"
        cited = tuple(filter(None, found[2].split(",")))
        values = {"status": "supported" if cited else "analysis", "independent_sources": len(cited)}
        values |= (details or {}).get(name, {})
        claims.append(
            Claim(id=name, section=len(written), text=plain(found[1]), passages=cited, **values)
        )
        return f"{found[1]}[^{name}]"

    for heading, role, text in sections:
        markdown = re.sub(r"⟦([^⟦⟧]*)¦([\w,]*)⟧", mark, text)
        written.append(SectionText(heading=heading, role=role, markdown=markdown))
    fields.setdefault("title", "A report")
    flat = ReportJson(
        sections=tuple(written),
        claims=tuple(claims),
        passages=tuple(passages),
        sources=tuple(sources),
        **fields,
    )
    return Folder(claims).report(flat)


PASSAGES = (
    Passage(
        id="sales",
        source="agency",
        locator="Sales",
        text="The market had a strong year. Heat pump sales rose 24% in 2024,\nto 186,000 units. "
        "Most went into detached houses that had been heated with oil.",
    ),
    Passage(
        id="series",
        source="agency",
        locator="Table 2",
        text="Year | Units\n2018 | 61,000\n2020 | 84,000\n2022 | 131,000\n2024 | 186,000",
    ),
    Passage(
        id="wait",
        source="news",
        text="Sales were up 24% last year. Customers now wait 14 weeks for an installer, the trade "
        "body says. A service visit costs $5 to $10 a month under most contracts.",
    ),
    Passage(
        id="grid",
        source="file",
        locator="page 7",
        text="Our survey puts the wait at 9 weeks. Peak load will exceed capacity by 2029.",
    ),
    Passage(id="orders", source="rows", text="North | 1,200 | 900\nSouth | 300 | 450"),
)
DETAILS = {
    "c1": {"quote": "Heat pump sales rose 24% in 2024, to 186,000 units."},
    "c3": {"key_finding": True},
    "c4": {"key_finding": True},
    "c10": {"status": "disputed"},
    "c12": {
        "status": "derived",
        "derivation": Derivation(expression="1,200 + 300", inputs=("1,200", "300"), result="1,500"),
    },
}
CHARTS = (
    PlacedChart(section=1, table=0, kind="line", title="Sales have tripled since 2018"),
    PlacedChart(section=2, table=0, kind="bar", title="Orders by region"),
)

ENGLISH = report_of(
    [
        (
            "Introduction",
            "introduction",
            "⟦Heat pump sales in Norland rose 24% in 2024, to 186,000 units.¦sales⟧ "
            "⟦Installers and the grid, not demand, now set the pace.¦⟧ The main findings are:\n\n"
            "- ⟦**Sales** grew by 24% in a year.¦sales,wait⟧\n"
            "- ⟦Peak load will exceed capacity by 2029.¦grid⟧",
        ),
        (
            "How the market grew",
            "body",
            "⟦Most units replaced oil heating in detached houses.¦sales⟧\n\n"
            "| Year | Units sold |\n|---|---|\n| ⟦2018 | 61,000¦series⟧ |\n"
            "| ⟦2020 | 84,000¦series⟧ |\n| ⟦2022 | 131,000¦series⟧ |\n| ⟦2024 | 186,000¦series⟧ |",
        ),
        (
            "What holds it back",
            "body",
            "### Installers\n\n"
            "⟦The wait is 14 weeks by one count and 9 by another.¦wait,grid⟧ "
            "⟦Servicing costs $5 to $10 a month.¦wait⟧ "
            "⟦The two regions ordered 1,500 units in 2023.¦orders⟧\n\n"
            "| Region | 2023 | 2024 |\n|---|---|---|\n"
            "| ⟦North | 1,200 | 900¦orders⟧ |\n| ⟦South | 300 | 450¦orders⟧ |\n\n"
            "### Efficiency\n\n⟦Efficiency falls as the gap $T_h - T_c$ widens.¦⟧\n\n"
            "$$\n\\text{COP} = \\frac{T_h}{T_h - T_c}\n$$",
        ),
        ("Conclusion", "conclusion", "⟦Training installers is the cheapest way to grow.¦⟧"),
    ],
    PASSAGES,
    details=DETAILS,
    title="Heat pumps in Norland: demand outruns supply",
    question="How fast is Norland's heat pump market growing, and what holds it back?",
    run_id="heat-pumps",
    date="2026-03-05",
    version=2,
    charts=CHARTS,
    limits=("No source gives sales for 2025.",),
    removed=(Removal(text="Sales will reach 9 million.", reason="No passage gives 9 million."),),
    skipped=(Skipped(name="https://paywall.example.com/a", reason="It asks for a password."),),
    memories=(MemoryNote(id="m1", tier="long", text="Prefer official statistics."),),
    changes=(Change(kind="changed", before="Sales rose 19%.", after="Sales rose 24%."),),
    models=("openai:example-large",),
)

CHINESE = report_of(
    [
        (
            "引言",
            "introduction",
            "⟦2024年诺兰热泵销量增长24%，达到18.6万台。¦sales⟧"
            "⟦决定增速的已不是需求，而是安装能力和电网。¦⟧\n\n"
            "- ⟦**销量：**一年内增长24%。¦sales,wait⟧\n- ⟦峰值负荷将在2029年前超过电网容量。¦grid⟧",
        ),
        (
            "市场如何增长",
            "body",
            "⟦多数热泵用于替代独栋住宅的“燃油供暖”。¦sales⟧\n\n"
            "| 年份 | 销量 |\n|---|---|\n| ⟦2018年 | 6.1万台¦series⟧ |\n"
            "| ⟦2020年 | 8.4万台¦series⟧ |\n| ⟦2022年 | 13.1万台¦series⟧ |\n"
            "| ⟦2024年 | 18.6万台¦series⟧ |",
        ),
        (
            "制约因素",
            "body",
            "### 安装能力\n\n⟦等待时间一说14周，一说9周。¦wait,grid⟧⟦保养费为每月5至10美元。¦wait⟧"
            "⟦2023年两地区共订购1,500台。¦orders⟧\n\n"
            "| 地区 | 2023年（台） | 2024年（台） |\n|---|---|---|\n"
            "| ⟦北部 | 1,200 | 900¦orders⟧ |\n| ⟦南部 | 300 | 450¦orders⟧ |\n\n"
            "### 能效\n\n⟦温差$T_h - T_c$越大，能效越低。¦⟧\n\n"
            "$$\n\\text{能效比} = \\frac{\\text{制热量}}{\\text{耗电量}}\n$$",
        ),
        ("结论", "conclusion", "⟦培训安装人员是成本最低的增长途径。¦⟧"),
    ],
    PASSAGES,
    details=DETAILS,
    title="诺兰热泵市场：需求跑在供给前面",
    question="诺兰的热泵市场增长有多快？受什么制约？",
    language="zh-Hans",
    run_id="heat-pumps-zh",
    date="2026-03-05",
    status="partial",
    gaps=("“补贴政策”一节未能完成。",),
    limits=("没有来源给出2025年的销量。",),
    charts=(CHARTS[0].but(title="销量自2018年以来增至三倍"), CHARTS[1].but(title="各地区订单")),
)
