"""The fixed words of a report, and its dates, in the report's language."""

import re

_MONTHS = "January February March April May June July August September October November December"
_ISO_DATE = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01]))?)?(?!\d)")
_VARIANTS = ("en", "zh-Hans", "zh-Hant")
_LABELS = {
    "introduction": ("Introduction", "引言", "引言"),
    "conclusion": ("Conclusion", "结论", "結論"),
    "report": ("Research report", "研究报告", "研究報告"),
    "brief": ("Research brief", "研究简报", "研究簡報"),
    "memo": ("Memo", "备忘录", "備忘錄"),
    "summary": ("Answer", "要点", "要點"),
    "unwritten": ("This section could not be written.", "本节未能写成。", "本節未能寫成。"),
    "memo_legend": (
        "Written with language models, and checked against the cited sources.",
        "本文借助语言模型撰写，并已与所引来源核对。",
        "本文借助語言模型撰寫，並已與所引來源核對。",
    ),
    "as_of": ("As of {}", "截至{}", "截至{}"),
    "newest": ("Newest dated source: {}", "最新来源发表于{}", "最新來源發表於{}"),
    "version": ("Version {}", "第 {} 版", "第 {} 版"),
    "contents": ("Contents", "目录", "目錄"),
    "findings": ("Key findings", "主要发现", "主要發現"),
    "limits": ("What the evidence could not establish", "证据未能确定的问题", "證據未能確定的問題"),
    "gaps": ("This report is incomplete", "本报告尚不完整", "本報告尚不完整"),
    "references": ("References", "参考文献", "參考文獻"),
    "notes": ("Notes", "注释", "註釋"),
    "evidence": ("Evidence", "证据摘录", "證據摘錄"),
    "evidence_note": (
        "The cited passages, as they were retrieved. The supporting words are darker.",
        "以下是获取时保存的原文，深色为支持正文的语句。",
        "以下是擷取時保存的原文，深色為支持正文的語句。",
    ),
    "calculations": ("Calculations", "计算过程", "計算過程"),
    "query": ("Query", "查询", "查詢"),
    "retrieved": ("retrieved {}", "获取于{}", "擷取於{}"),
    "table": ("Table {}. ", "表 {}　", "表 {}　"),
    "by": ("{columns} by {rows}", "{heading}：{columns}", "{heading}：{columns}"),
    "listing": (", ", "、", "、"),
    "and": (" and ", "、", "、"),
    "page": ("p. {}", "第{}页", "第{}頁"),
    "pages": ("pp. {}", "第{}页", "第{}頁"),
    "slide": ("slide {}", "第{}张", "第{}張"),
    "slides": ("slides {}", "第{}张", "第{}張"),
    "figure": ("Figure {}. ", "图 {}　", "圖 {}　"),
    "source": ("Source", "来源", "來源"),
    "sources": ("Sources", "来源", "來源"),
    "unchecked_figures": (
        "Some of these figures were edited and are unchecked.",
        "部分数字经过编辑，未经核对。",
        "部分數字經過編輯，未經核對。",
    ),
    "several_sources": ("{} independent sources", "{} 个独立来源", "{} 個獨立來源"),
    "supported_by": ("Supported by {}", "依据：{}", "依據：{}"),
    "supported_note": ("Supported by what it cites", "有所引原文支持", "有所引原文支持"),
    "supported": ("supported", "有来源支持", "有來源支持"),
    "derived": ("calculated", "推算", "推算"),
    "assumed": ("assumed", "假设", "假設"),
    "disputed": ("disputed", "有分歧", "有分歧"),
    "doubted": ("in doubt", "存疑", "存疑"),
    "doubted_note": (
        "The figures of its table do not add up to the table's own total",
        "所据表格的各项之和与表内合计不符",
        "所據表格的各項之和與表內合計不符",
    ),
    "analysis": ("analysis", "分析", "分析"),
    "unchecked": ("unchecked", "未核对", "未核對"),
    "unsupported": ("not supported", "无来源支持", "無來源支持"),
    "unsupported_note": (
        "Edited by hand, and not supported by the sources",
        "经手工编辑，来源不支持",
        "經手工編輯，來源不支持",
    ),
    "unsupported_figures": (
        "Some of these figures were edited, and the sources do not support them.",
        "部分数字经过编辑，来源不支持。",
        "部分數字經過編輯，來源不支持。",
    ),
    "unfounded_heading": (
        "The heading “{}” was edited by hand, and is not supported by the cited sources.",
        "标题“{}”经手工编辑，所引来源不支持。",
        "標題「{}」經手工編輯，所引來源不支持。",
    ),
    "evidence_changed": ("evidence changed", "证据已变化", "證據已變化"),
    "derived_note": ("Calculated from cited figures", "由所引数字推算", "由所引數字推算"),
    "assumed_note": ("Rests on assumed figures", "依据假设的数字", "依據假設的數字"),
    "disputed_note": ("The sources disagree", "各来源说法不一", "各來源說法不一"),
    "analysis_note": (
        "Analysis: the report's own reasoning",
        "分析：本报告的推论",
        "分析：本報告的推論",
    ),
    "unchecked_note": (
        "Not checked against its sources",
        "未与来源核对",
        "未與來源核對",
    ),
    "legend": (
        "Each citation leads to the passage that supports the sentence.",
        "每处引注均可查看支持该句的原文。",
        "每處引註均可查看支持該句的原文。",
    ),
    "analysis_legend": (
        " {} marks the report's own reasoning.",
        "{} 表示本报告的推论。",
        "{} 表示本報告的推論。",
    ),
    "derived_legend": (" {} marks a calculated figure.", "{} 表示推算所得。", "{} 表示推算所得。"),
    "assumptions": ("Assumptions", "假设", "假設"),
    "assumptions_note": (
        "These figures were chosen by the writer or given in the question. No source states them, "
        "and whatever rests on them is marked “assumed”.",
        "以下数字由作者设定或由问题给出，并非出自来源。依据它们得出的内容均标有“假设”。",
        "以下數字由作者設定或由問題給出，並非出自來源。依據它們得出的內容均標有「假設」。",
    ),
    "assumed_table": ("The figures in {}", "{}中的数字", "{}中的數字"),
    "question": ("Question", "问题", "問題"),
    "brief_legend": (
        "This is the brief edition. The full report gives the analysis, and the passage behind "
        "each citation.",
        "本文为简报版，完整的分析及每处引注的原文见完整报告。",
        "本文為簡報版，完整的分析及每處引註的原文見完整報告。",
    ),
    "brief_method": (
        " It was written with language models and checked against those passages.",
        "报告借助语言模型撰写，并已与原文核对。",
        "報告借助語言模型撰寫，並已與原文核對。",
    ),
    "ocr_legend": (
        " OCR marks a passage that was read from a picture, where a letter or digit may be wrong.",
        "OCR 表示该段原文由图像识别得到，个别文字或数字可能有误。",
        "OCR 表示該段原文由影像辨識得到，個別文字或數字可能有誤。",
    ),
    "read_as": ("Read as: {}", "对问题的理解：{}", "對問題的理解：{}"),
    "extractive": (
        "This report quotes its sources. A small language model chose the sentences, which are "
        "printed word for word under each source, newest first. Nobody has checked that they "
        "answer the question in full, or that they are still current.",
        "本报告为原文摘录。语句由小型语言模型选出，按来源逐字列出，较新的来源在前。"
        "这些语句是否完整回答了问题、是否仍然有效，均未经核对。",
        "本報告為原文摘錄。語句由小型語言模型選出，按來源逐字列出，較新的來源在前。"
        "這些語句是否完整回答了問題、是否仍然有效，均未經核對。",
    ),
    "not_found": (
        "Not found in the {} sources read:",
        "在所读的 {} 个来源中未找到：",
        "在所讀的 {} 個來源中未找到：",
    ),
    "not_found_in_part": (
        "Not found in what was read, which is {share} of the sources’ text:",
        "在已读的内容（占来源全文的 {share}）中未找到：",
        "在已讀的內容（佔來源全文的 {share}）中未找到：",
    ),
    "not_seen": (
        "Not in the passages that a search of the sources brought up. The sources were not read "
        "through for these, and may still have them:",
        "以下内容未见于从来源中检索到的段落。来源未就此通读，其中仍可能有相关内容：",
        "以下內容未見於從來源中檢索到的段落。來源未就此通讀，其中仍可能有相關內容：",
    ),
    "coverage": ("Read", "阅读范围", "閱讀範圍"),
    "coverage_figures": (
        "{share} of the sources’ text, and {read} of {sources} sources whole",
        "来源全文的 {share}；{sources} 个来源中有 {read} 个已通读",
        "來源全文的 {share}；{sources} 個來源中有 {read} 個已通讀",
    ),
    "reader_failed": (
        "The Reader failed on {} of the sources, so passages were chosen from those by search.",
        "有 {} 个来源未能通读，其中的段落改由检索选出。",
        "有 {} 個來源未能通讀，其中的段落改由檢索選出。",
    ),
    "not_found_in_one": (
        "Not found in the 1 source read:",
        "在所读的 1 个来源中未找到：",
        "在所讀的 1 個來源中未找到：",
    ),
    "same_note": ("As note {}.", "同注 {}。", "同註 {}。"),
    "searches": ("Searches tried", "已尝试的检索", "已嘗試的檢索"),
    "not_read": (
        "Not read: {name}. {reason}",
        "未能读取：{name}。{reason}",
        "未能讀取：{name}。{reason}",
    ),
    "partly_read": (
        "Read only in part: {name}. {reason}",
        "仅读取了一部分：{name}。{reason}",
        "僅讀取了一部分：{name}。{reason}",
    ),
    "more_files": (
        "Further files that were not read in full: {}. The full report names them at its end.",
        "另有 {} 个文件未能完整读取，见完整报告文末。",
        "另有 {} 個檔案未能完整讀取，見完整報告文末。",
    ),
    "about": ("About this report", "关于本报告", "關於本報告"),
    "method": (
        "Masthead wrote this report with language models, and checked its factual sentences "
        "against the saved passages that they cite. Such checks can err, and so can sources: "
        "read the passage before you rely on a sentence.",
        "本报告由 Masthead 借助语言模型撰写，事实性语句均已与所引原文核对。"
        "核对可能出错，来源本身也可能有误，采用前请阅读原文。",
        "本報告由 Masthead 借助語言模型撰寫，事實性語句均已與所引原文核對。"
        "核對可能出錯，來源本身也可能有誤，採用前請閱讀原文。",
    ),
    "models": ("Models", "模型", "模型"),
    "run": ("Run", "运行编号", "執行編號"),
    "claims": ("Claims", "论断", "論斷"),
    "removed": ("Sentences removed by the checks", "核对后删除的语句", "核對後刪除的語句"),
    "skipped": (
        "Pages and files that were not read in full",
        "未能完整读取的资料",
        "未能完整讀取的資料",
    ),
    "changes": ("Changes since the last version", "与上一版相比的变化", "與上一版相比的變化"),
    "changed": ("Changed", "修改", "修改"),
    "added": ("Added", "新增", "新增"),
    "dropped": ("Dropped", "删除", "刪除"),
    "moved": ("moved", "位置已变", "位置已變"),
    "limit": ("Not found", "未找到", "未找到"),
    "original": ("Open the original →", "查看原件 →", "查看原件 →"),
    "back": ("Back", "返回", "返回"),
    "whole_text": ("See it in the whole text", "在全文中查看", "在全文中查看"),
    "only_cited": (
        "Only the cited pages or passages of this source are included.",
        "此来源仅收录被引用的页面或段落。",
        "此來源僅收錄被引用的頁面或段落。",
    ),
    "close": ("Close", "关闭", "關閉"),
    "id": ("Id", "编号", "編號"),
    "section": ("Section", "章节", "章節"),
    "claim": ("Claim", "论断", "論斷"),
    "status": ("Status", "状态", "狀態"),
    "independent": ("Independent sources", "独立来源数", "獨立來源數"),
    "reference": ("Reference", "文献编号", "文獻編號"),
    "address": ("Address or file", "网址或文件", "網址或檔案"),
    "locator": ("Locator", "位置", "位置"),
    "quote": ("Supporting words", "支持语句", "支持語句"),
    "passage": ("Passage", "原文", "原文"),
    "retrieval": ("Retrieved", "获取时间", "擷取時間"),
    "colon": (": ", "：", "："),
    "stop": (".", "。", "。"),
    "comma": (", ", "，", "，"),
    "brackets": (" ({})", "（{}）", "（{}）"),
}

_LOCATORS = (
    (r"^pages? ([\d-]+)$", r"第\1页", r"第\1頁"),
    (r"^slide (\d+)$", r"第\1张幻灯片", r"第\1張投影片"),
    (r"^sheet (?=.*, rows? \d)", "工作表", "工作表"),
    (r", rows? ([\d-]+)$", r"，第\1行", r"，第\1列"),
    (r"^rows? ([\d-]+)$", r"第\1行", r"第\1列"),
    (r"^abstract$", "摘要", "摘要"),
)


def variant(language: str) -> str:
    """Which labels a BCP 47 tag gets: "zh-Hans", "zh-Hant", or else "en"."""
    first, *rest = language.lower().replace("_", "-").split("-")
    if first != "zh":
        return "en"
    traditional = "hans" not in rest and {"hant", "tw", "hk", "mo"}.intersection(rest)
    return "zh-Hant" if traditional else "zh-Hans"


def in_language(wordings: tuple[str, str, str], language: str) -> str:
    """One of a text's English, Simplified and Traditional wordings."""
    return wordings[_VARIANTS.index(variant(language))]


def label(name: str, language: str) -> str:
    return in_language(_LABELS[name], language)


def date_parts(iso: str | None) -> list[int]:
    """As many of year, month and day as are known."""
    found = _ISO_DATE.match(iso or "")
    return [int(part) for part in found.groups() if part] if found else []


def long_date(iso: str, language: str) -> str:
    parts = date_parts(iso)
    if variant(language) != "en":
        return "".join(f"{part}{unit}" for part, unit in zip(parts, "年月日", strict=False))
    words = [_MONTHS.split()[part - 1] if i == 1 else str(part) for i, part in enumerate(parts)]
    return " ".join(reversed(words))


def locator_in(locator: str, language: str) -> str:
    """Locators are stored in English, since reports in any language may cite one passage."""
    if variant(language) == "en":
        return locator
    for pattern, simplified, traditional in _LOCATORS:
        locator = re.sub(
            pattern, simplified if variant(language) == "zh-Hans" else traditional, locator
        )
    return locator
