"""Removes the copies of memories that earlier releases kept in runs, reports and their files.

Also erases the memories that should not have lasted: feedback on an outline, and what was learned
from a file that has since been removed. Marks the pages that are known to be public.
"""

from alembic import op

revision = "0007"
down_revision = "0006"

# Each document, or query of documents, that the reports of a memory's runs drew on.
_DRAWN_ON = """
    FROM runs
    JOIN holdings ON holdings.collection = 'report:' || runs.id
    JOIN sources ON sources.number = holdings.source AND sources.kind <> 'web'
    LEFT JOIN documents
        ON documents.collection IN ('docs:' || runs.id, 'library:' || (runs.brief->>'project'))
        AND strpos(', ' || (sources.record->>'file') || ', ', ', ' || documents.name || ', ') > 0
    WHERE runs.id = ANY(memories.runs)
"""
_IDS_OF_THOSE_LEFT = """(
    SELECT coalesce(jsonb_agg(note || '{{"text": ""}}'), '[]')
    FROM jsonb_array_elements({notes}) AS note
    WHERE note->>'id' IN (SELECT id FROM memories WHERE state <> 'forgotten')
)"""


def upgrade() -> None:
    op.execute("ALTER TABLE memories ADD COLUMN files text[] NOT NULL DEFAULT '{}'")
    op.execute("ALTER TABLE memories ADD COLUMN is_public boolean NOT NULL DEFAULT false")
    op.execute("ALTER TABLE documents ADD COLUMN newer_unread text NOT NULL DEFAULT ''")
    op.execute("ALTER TABLE sources ADD COLUMN is_public boolean NOT NULL DEFAULT false")
    op.execute("ALTER TABLE files ALTER COLUMN data DROP NOT NULL")
    _mark_public_pages()
    _erase_what_should_have_gone()
    _delete_vectors_and_cached_replies()
    op.execute("""
        UPDATE files SET data = NULL FROM reports
        WHERE (reports.run_id, reports.version) = (files.run_id, files.version)
            AND reports.report->'memories' <> '[]'
    """)
    op.execute(f"UPDATE runs SET memories = {_IDS_OF_THOSE_LEFT.format(notes='memories')}")
    notes = _IDS_OF_THOSE_LEFT.format(notes="report->'memories'")
    op.execute(f"""
        UPDATE reports SET report = jsonb_set(report, '{{memories}}', {notes})
        WHERE report->'memories' <> '[]'
    """)


def _mark_public_pages() -> None:
    """A page that no search listed may be an intranet's, so a project no longer shares it."""
    op.execute("""
        UPDATE sources SET is_public = true WHERE kind = 'web' AND url IN (
            SELECT jsonb_array_elements_text(value->'urls') FROM records WHERE key LIKE 'Search-%'
        )
    """)
    op.execute("""
        DELETE FROM holdings USING sources
        WHERE collection LIKE 'project:%' AND source = sources.number AND NOT is_public
    """)


def _erase_what_should_have_gone() -> None:
    op.execute("""
        DELETE FROM memories
        WHERE kind = 'preference' AND text ~ '^Of the outline for “.*”, the user said: '
    """)
    op.execute(f"""
        DELETE FROM memories WHERE kind <> 'preference'
            AND EXISTS (SELECT {_DRAWN_ON} AND sources.kind = 'document' AND documents.id IS NULL)
    """)
    op.execute(f"""
        UPDATE memories
        SET files = ARRAY(SELECT DISTINCT documents.slot {_DRAWN_ON} AND documents.id IS NOT NULL)
        WHERE kind <> 'preference'
    """)


def _delete_vectors_and_cached_replies() -> None:
    """The text of a forgotten memory is not known, so all that might be its trace is deleted."""
    op.execute("DELETE FROM query_vectors")
    op.execute("""
        DELETE FROM cache WHERE key LIKE 'chat-%' AND (
            strpos(value #>> '{}', '"lessons"') > 0
            OR run_id IN (SELECT id FROM runs WHERE memories <> '[]')
        )
    """)
