"""Some Chinese fonts report a dictionary's radical (⻓) for the character that looks like it (长).

A search for the ordinary character would not find the radical.
"""

import re
import unicodedata

_RADICAL = re.compile("[\u2e80-\u2fdf]")
# Unicode's normal forms cover the Kangxi radicals, but hardly any of these.
_SUPPLEMENT = str.maketrans(
    "⺁⺎⺒⺓⺞⺠⺦⺩⺽⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "厂兀巳幺歺民丬王臼虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
)
_DOOR = "\u2f3e"  # Its normal form is the traditional 戶, but simplified text means 户.


def ordinary_characters(text: str) -> str:
    """The text with each radical replaced. Its length stays the same."""
    if not _RADICAL.search(text):
        return text
    if len(text.encode("gb2312", "ignore")) > len(text.encode("big5", "ignore")):
        text = text.replace(_DOOR, "户")
    text = text.translate(_SUPPLEMENT)
    return _RADICAL.sub(lambda radical: unicodedata.normalize("NFKC", radical[0]), text)
