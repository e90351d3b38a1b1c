"""The code layer of the evidence checks: pure functions over drafts and passages."""
