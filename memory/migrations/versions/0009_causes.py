"""A run's message becomes a typed cause. Its old words are kept wherever they hold a detail."""

from alembic import op

revision = "0009"
down_revision = "0008"

# The first pattern that a message matches gives its kind, and its group gives the detail.
_KINDS = """
    (1, 'questions', '^The Editor''s questions await()'),
    (2, 'outline', '^The outline awaits()'),
    (3, 'over_budget', '^The next call could take the run past its budget of (.*)[.] Raise it'),
    (4, 'over_tokens', '^The next call could take the run past its limit of (.*) tokens[.]'),
    (5, 'stalled', '^The run is stalled .* go back a version[.] (.*)$'),
    (6, 'cancelled', '^The run was cancelled()'),
    (7, 'follow_up_cancelled', '^Further work on the report was cancelled()'),
    (8, 'no_evidence', '^No evidence was found[.] These searches were tried:.(.*)$'),
    (9, 'no_sources', '^No evidence was found[.] The web was not searched()')
"""


def upgrade() -> None:
    op.execute("ALTER TABLE runs ADD COLUMN cause jsonb")
    op.execute(f"""
        UPDATE runs SET cause = coalesce(
            (
                SELECT jsonb_build_object('kind', kind, 'detail', substring(message FROM pattern))
                FROM (VALUES {_KINDS}) AS kinds (place, kind, pattern)
                WHERE message ~ pattern ORDER BY place LIMIT 1
            ),
            jsonb_build_object('detail', message, 'kind', CASE
                WHEN status <> 'parked' THEN 'step_failed'
                WHEN strpos(message, brief->'team'->'smart'->>0) > 0
                    OR strpos(message, brief->'team'->'fast'->>0) > 0 THEN 'chat_model'
                WHEN strpos(message, brief->'team'->>'embedding') > 0
                    OR strpos(message, brief->'team'->>'reranker') > 0 THEN 'ranking_model'
                ELSE 'settings'
            END)
        )
        WHERE message <> ''
    """)
    op.execute("ALTER TABLE runs DROP COLUMN message")
