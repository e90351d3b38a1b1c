"""Grids in Postgres: their plans, rows, cells and the user's corrections."""
