"""All of Postgres: evidence, the record of each run, and the three tiers of memory."""
