"""The forms that the user can ask for: a report, a memo, or an outline of their own."""

from typing import Literal

from pydantic import Field

from masthead.models.team import Strict

ShapeName = Literal["report", "memo"]

MEMO_DEFAULTS = {"sections": 3, "words": 450}
MOST_MEMO_WORDS = 800
MOST_MEMO_SECTIONS = 8
MEMO_ANSWER_WORDS = 100
MOST_FRONT_LINES = 20


class FrontLine(Strict):
    """A line under the title, such as "To: The board". A date with no value is the report's."""

    name: str = Field(min_length=1, max_length=40)
    value: str = Field(default="", max_length=500)

    @property
    def is_date(self) -> bool:
        return "".join(self.name.casefold().split()) in ("date", "日期", "时间", "時間")


class OwnSection(Strict):
    heading: str = Field(min_length=1, max_length=200)
    goal: str = Field(default="", max_length=1000)
    subheadings: tuple[str, ...] = Field(default=(), max_length=20)


class OwnOutline(Strict):
    """The report has exactly these sections. The Editor only plans their research."""

    title: str = Field(default="", max_length=300)
    front_matter: tuple[FrontLine, ...] = Field(default=(), max_length=MOST_FRONT_LINES)
    sections: tuple[OwnSection, ...] = Field(min_length=1)

    @property
    def text(self) -> str:
        """As Markdown, which reads back as the same outline."""
        lines = [f"# {self.title}"] * bool(self.title)
        lines += [f"{line.name}: {line.value}".strip() for line in self.front_matter]
        for section in self.sections:
            lines += ["", f"## {section.heading}", *[section.goal] * bool(section.goal)]
            lines += [f"### {each}" for each in section.subheadings]
        return "\n".join(lines).strip()
