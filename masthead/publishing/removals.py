"""Tells a reader why a sentence was taken out, in the report's language."""

from collections.abc import Mapping

from masthead.checking.quotations import mask_addresses
from masthead.models.claims import Removal, RemovalCause
from masthead.models.evidence import Excerpt
from masthead.publishing.labels import in_language, label, locator_in
from masthead.text import one_line

_FAILED = ("It did not pass the checks", "未通过核对", "未通過核對")
_REASONS: dict[RemovalCause, tuple[str, str, str]] = {
    "uncited": ("It cited no source", "未注明来源", "未註明來源"),
    "figure_not_found": (
        "Its sources do not give this figure",
        "所引原文中没有这个数字",
        "所引原文中沒有這個數字",
    ),
    "figure_differs": (
        "Its source gives another figure",
        "所引原文给出的是另一个数字",
        "所引原文給出的是另一個數字",
    ),
    "miscalculated": ("Its calculation could not be confirmed", "计算未能验证", "計算未能驗證"),
    "quotation_not_found": (
        "Its sources do not have these words",
        "所引原文中没有这段引语",
        "所引原文中沒有這段引語",
    ),
    "address_not_found": (
        "It gave a web address that its sources do not have",
        "所引原文中没有它给出的网址",
        "所引原文中沒有它給出的網址",
    ),
    "malformed": ("It was incomplete or garbled", "语句不完整或有错乱", "語句不完整或有錯亂"),
    "not_supported": (
        "The Fact Checker found that its sources do not support it",
        "事实核查员认为所引原文不支持该句",
        "事實查核員認為所引原文不支持該句",
    ),
    "not_checked": (
        "The Fact Checker gave no verdict on it",
        "事实核查员未对该句作出判断",
        "事實查核員未對該句作出判斷",
    ),
    "lost_referent": (
        "It depended on something that was removed",
        "它所依据的内容已被删除",
        "它所依據的內容已被刪除",
    ),
}


def for_the_reader(
    removal: Removal, heading: str, evidence: Mapping[str, Excerpt], language: str
) -> Removal:
    """A draft's reason is an order to the Reviser, so it gives way to one made from the cause."""
    reason = in_language(_REASONS.get(removal.cause, _FAILED), language)
    detail = one_line(mask_addresses(removal.detail), 400)
    reason += label("colon", language) + detail.rstrip(".。") if detail else ""
    cited = (evidence[passage] for passage in removal.passages if passage in evidence)
    return removal.but(
        text=mask_addresses(removal.text),
        reason=reason + label("stop", language),
        detail=detail,
        section=heading,
        sources=tuple(dict.fromkeys(_place(excerpt, language) for excerpt in cited)),
    )


def _place(excerpt: Excerpt, language: str) -> str:
    source = excerpt.source
    parts = (source.file or source.title, locator_in(excerpt.passage.locator, language))
    return label("comma", language).join(one_line(part, 120) for part in parts if part)
