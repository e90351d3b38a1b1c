from hypothesis import given
from hypothesis import strategies as st

from masthead.drafts.prose import has_layout

PROSE = ["The ferry runs daily.", "渡轮每天开行。", "- It takes cars.", "It costs **little**."]
LAYOUT = ["## Fares", "| Pier | Fare |\n|---|---|\n| North | 4 |", "```sh\nfares --all\n```"]


@given(st.lists(st.sampled_from(PROSE + LAYOUT), max_size=8))
def test_layout_is_noticed_even_on_one_line(blocks):
    passage = "\n\n".join(blocks)

    assert has_layout(" ".join(passage.split())) == any(block in LAYOUT for block in blocks)
