"""What code says about a cell, in its grid's language."""

_NOTES = {
    "refused": (
        "The model's answer was refused twice: {}.",
        "模型的回答两次未通过与原文的核对。",
        "模型的回答兩次未通過與原文的核對。",
    ),
    "withdrawn": (
        "The model withdrew an answer that was refused: {}.",
        "模型的一个回答未通过与原文的核对，再问时它已撤回。",
        "模型的一個回答未通過與原文的核對，再問時它已撤回。",
    ),
    "further": (
        "A further answer was refused: {}.",
        "另有一个回答未通过与原文的核对。",
        "另有一個回答未通過與原文的核對。",
    ),
    "nearest": ("The nearest words are: “{}”", "最接近的原文：“{}”", "最接近的原文：「{}」"),
    "no_pages": (
        "No page about it was found, or none could be read.",
        "没有找到相关网页，或网页均无法读取。",
        "沒有找到相關網頁，或網頁均無法讀取。",
    ),
    "no_documents": ("No document names it.", "没有文档提到它。", "沒有文件提到它。"),
    "range": (
        "It is not one number, so sums leave it out.",
        "这不是单个数字，求和时不计入。",
        "這不是單一數字，加總時不計入。",
    ),
    "other_unit": (
        "It is not in the unit of the others, so sums leave it out.",
        "它的单位与本列其他数字不同，求和时不计入。",
        "它的單位與本欄其他數字不同，加總時不計入。",
    ),
    "~": ("The figure is approximate.", "这是约数。", "這是約數。"),
    ">": ("The figure is a lower bound.", "这是下限。", "這是下限。"),
    "<": ("The figure is an upper bound.", "这是上限。", "這是上限。"),
}
_PLACES = {"zh": 1, "zh-Hans": 1, "zh-Hant": 2}


def note(name: str, language: str, detail: str = "") -> str:
    return _NOTES[name][_PLACES.get(language, 0)].format(detail)
