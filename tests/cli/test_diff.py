"""`masthead diff`."""

import json


def test_diff_compares_any_two_versions_and_marks_the_changed_words(
    masthead, run_id, published, publish
):
    publish("The merger was approved")
    publish("The merger was blocked")

    shown = masthead("diff", run_id).out
    assert "From version 3 to version 4" in shown
    assert "- The merger was [-approved-]\n  + The merger was {+blocked+}" in shown
    assert json.loads(masthead("diff", run_id, "--from", "1", "--to", "2", "--json").out) == [
        {"kind": "dropped", "before": "First", "after": ""},
        {"kind": "added", "before": "", "after": "Second"},
    ]
    assert "No sentence was added" in masthead("diff", run_id, "--from", "4").out
    assert "no version before it" in masthead("diff", run_id, "--to", "1").out
    missing = masthead("diff", run_id, "--from", "9")
    assert (missing.code, "Its latest is 4" in missing.err) == (2, True)
