"""The words of a library search are marked in its hits."""

import pytest

from masthead.ranking.marking import found_words


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("the cafe ferry", "The Café’s ferries, and a cafeteria.", ["Café", "ferries"]),
        ("heat pumps", "🙂 A heat pump heats.", ["heat pump heats"]),
        ("月球引起", "潮汐由月球引起，与地球无关。", ["月球引起"]),
        ("发电 5G", "風力發電和5G网络", ["發電", "5G"]),
        ("船", "渡船停在港口", ["船"]),
        ("xylophone", "Nothing here.", []),
    ],
)
def test_words_are_marked_in_any_form_that_the_search_finds(query, text, marked):
    assert [text[start:end] for start, end in found_words(query, text)] == marked
