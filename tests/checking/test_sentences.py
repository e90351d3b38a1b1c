import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masthead.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. K. Smith paid $3.5 bn.", "Nobody else did!"],
        ["It sells in the U.S.", "The rest goes to the U.S. Army."],
        ["See Fig. 3 and No. 5, e.g. Rome.", "iPhone sales fell."],
        ['He said "No. Never."', "Then he left."],
        ["Sales rose 4%. [3]", "Costs fell [2]."],
        ["It reached 40 °C.", "Crops failed."],
        ["Lee et al. (2020) agree (see below. It matters).", "Others do not."],
        ["A “quotation that never closes.", "It ends anyway."],
    ],
)
def test_english(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese():
    sentences = ["他说：“好。走吧。”", "增长了3.5%。[1]", "真的吗？", "《是。否》出版了！"]
    assert split_sentences("".join(sentences)) == sentences


def test_only_a_blank_line_ends_a_sentence():
    assert split_sentences("A title\n\nA wrapped\nline.") == ["A title", "A wrapped\nline."]


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet='aB1 .!?。“”"()[]\n中'))
def test_no_text_is_lost_or_changed(text):
    sentences = split_sentences(text)
    assert all(sentence in text for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
