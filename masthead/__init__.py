"""The plain library: it knows neither Temporal nor SQL."""
