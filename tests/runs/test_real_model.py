"""The whole job with no stand-in: a real small model, served by the embedded Ollama."""

from benchmarks import harness

MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
NOTES = """\
# The Aldby ferry

The Aldby ferry crosses Lake Verna between the villages of Aldby and Brenn. The ferry began its
service in 1872. Each crossing takes 25 minutes. The ferry carries 140 passengers and 12 cars.
The village council owns the ferry. The ferry does not run in winter, because the lake freezes.
"""


def test_a_small_local_model_writes_a_cited_report(tmp_path, one_core):
    (tmp_path / "ferry.md").write_text(NOTES)
    with harness.installation(tmp_path) as masthead:
        options = ["--docs", "ferry.md", "--no-web", "--sections", 1, "--words", 60]
        result = masthead(
            "run",
            "What is the Aldby ferry?",
            "--id",
            "ferry",
            "--model",
            MODEL,
            *options,
            timeout=600,
        )
        report = masthead.report("ferry") if result.code in (0, 3) else None

    assert report, result.err
    assert "A hosted model writes far better" in result.err
    assert any(claim["passages"] for claim in report["claims"])
    assert all(passage["text"] in NOTES for passage in report["passages"])
    assert report["usage"]["tokens_in"] < 12_000
    assert (tmp_path / "outputs" / "ferry" / "report.pdf").read_bytes().startswith(b"%PDF")
