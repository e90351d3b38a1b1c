"""How many searches and fetches a project's second run makes, when its question is reworded."""

import tempfile

from benchmarks import data, harness

QUESTIONS = (
    ("Abraham Lincoln", "Who was Abraham Lincoln, and what did he achieve?"),
    ("San Francisco", "Tell me about the city of San Francisco"),
    ("Duck", "What is known about ducks?"),
    ("Violin", "Liechtenstein"),  # Another subject, which must be searched for.
)


def lookups(masthead, rig, question, project):
    # Without these, only the project's own evidence can spare a request.
    masthead.sql("DELETE FROM cache; UPDATE sources SET seen_at = seen_at - interval '2 days'")
    rig.reset()
    result = masthead("run", question, "--project", project, "--sections", 3, "--format", "md")
    if result.code:
        raise SystemExit(result.err)
    harness.quiet(masthead)
    return len(rig.requests("search")) + len(rig.requests("page"))


def main():
    options = data.parser(__doc__).parse_args()
    results = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.rig(harness.corpora(options.data), time_scale=0.02) as rig,
        harness.installation(folder, rig.environment()) as masthead,
    ):
        masthead("up")
        for number, pair in enumerate(QUESTIONS):
            first, second = (lookups(masthead, rig, question, f"p{number}") for question in pair)
            fewer = round(1 - second / first, 2)
            results[" → ".join(pair)] = {"first": first, "second": second, "fewer": fewer}
    harness.show_trials(results)


if __name__ == "__main__":
    main()
