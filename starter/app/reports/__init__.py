"""Work on reports: their files, follow-ups and audits."""
