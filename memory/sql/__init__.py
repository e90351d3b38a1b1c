"""Runs a model's SQL on documents' tables and on the user's databases."""
