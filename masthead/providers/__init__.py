"""Clients of outside services: models, search engines and the web."""
