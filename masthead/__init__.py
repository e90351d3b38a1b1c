"""The plain library: it knows neither Temporal nor SQL."""

RELEASE = "0.3.0"  # As in pyproject.toml. Raising it makes open work start again from its records.
