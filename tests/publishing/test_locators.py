import pytest

from masthead.publishing.labels import locator_in


@pytest.mark.parametrize(
    ("locator", "language", "shown"),
    [
        ("page 3", "en", "page 3"),
        ("page 3", "zh-Hant", "第3頁"),
        ("sheet Q1, rows 2-5", "zh-Hans", "工作表Q1，第2-5行"),
        ("sheet music on page 3", "zh-Hans", "sheet music on page 3"),
    ],
)
def test_a_locator_follows_the_language_and_a_heading_is_left_alone(locator, language, shown):
    assert locator_in(locator, language) == shown
