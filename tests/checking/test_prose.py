from hypothesis import given
from hypothesis import strategies as st

from masthead.drafts.prose import has_layout, prose_of

PROSE = ["The ferry runs daily.", "渡轮每天开行。", "- It takes cars.", "It costs **little**."]
LAYOUT = ["## Fares", "| Pier | Fare |\n|---|---|\n| North | 4 |", "```sh\nfares --all\n```"]


@given(st.lists(st.sampled_from(PROSE + LAYOUT), max_size=8))
def test_prose_keeps_every_sentence_and_none_of_the_layout(blocks):
    passage = "\n\n".join(blocks)
    sentences = [block.strip("- ").replace("*", "") for block in blocks if block in PROSE]

    assert prose_of(passage) == "\n\n".join(sentences)
    assert has_layout(" ".join(passage.split())) == any(block in LAYOUT for block in blocks)
