"""The core library. It imports neither Temporal nor the database."""

RELEASE = "0.3.0"  # As in pyproject.toml. Raising it makes open work start again from its records.
