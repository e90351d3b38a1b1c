"""How a report words what it lacks, in its own language."""

from masthead.models.parts import Gap, GapKind
from masthead.publishing.labels import in_language

_FAILED = (
    "“{heading}” could not be written. {detail}",
    "“{heading}”一节未能写成。{detail}",
    "「{heading}」一節未能寫成。{detail}",
)
_MEMBERS = {
    "Reviewer": ("Reviewer", "审阅人", "審閱人"),
    "Fact Checker": ("Fact Checker", "事实核查员", "事實查核員"),
    "panel": ("the panel", "评审组", "評審組"),
}
_GAPS: dict[GapKind, tuple[str, str, str]] = {
    "failed": _FAILED,
    "needs_attention": _FAILED,
    "no_evidence": (
        "“{heading}” is left out: no evidence was found for it. {detail}",
        "未找到“{heading}”一节所需的证据，故略去。{detail}",
        "未找到「{heading}」一節所需的證據，故略去。{detail}",
    ),
    "nothing_held": (
        "“{heading}” is left out: none of its sentences passed the checks.",
        "“{heading}”一节没有句子通过核查，故略去。",
        "「{heading}」一節沒有句子通過核查，故略去。",
    ),
    "repeats": (
        "“{heading}” is left out: it only repeated other sections.",
        "“{heading}”一节与其他各节重复，故略去。",
        "「{heading}」一節與其他各節重複，故略去。",
    ),
    "late": (
        "“{heading}” was not ready by the deadline.",
        "“{heading}”一节未能在期限前完成。",
        "「{heading}」一節未能在期限前完成。",
    ),
    "kept": (
        "“{heading}” could not be written again, so its earlier text stands. {detail}",
        "“{heading}”一节未能重写，沿用旧版。{detail}",
        "「{heading}」一節未能重寫，沿用舊版。{detail}",
    ),
    "unreviewed": (
        "“{heading}” lacks a review ({who}). {detail}",
        "“{heading}”一节未经审阅（{who}）。{detail}",
        "「{heading}」一節未經審閱（{who}）。{detail}",
    ),
    "language": (
        "“{heading}” is not in the language that was asked for.",
        "“{heading}”一节未使用所要求的语言。",
        "「{heading}」一節未使用所要求的語言。",
    ),
    "uncovered": (
        "“{heading}” does not cover all that was asked. It lacks: {detail}",
        "“{heading}”一节未涵盖所问的全部对象，缺少：{detail}",
        "「{heading}」一節未涵蓋所問的全部對象，缺少：{detail}",
    ),
    "objection": (
        "An objection to “{heading}” is still open ({who}): {detail}",
        "对“{heading}”一节的意见尚未解决（{who}）：{detail}",
        "對「{heading}」一節的意見尚未解決（{who}）：{detail}",
    ),
}


def describe_gap(gap: Gap, heading: str, language: str) -> str:
    who = in_language(_MEMBERS[gap.who], language) if gap.who in _MEMBERS else gap.who
    wording = in_language(_GAPS[gap.kind], language)
    return wording.format(heading=heading, who=who, detail=gap.detail).strip()
