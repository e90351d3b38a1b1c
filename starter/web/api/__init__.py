"""The routes under /api. Each checks its input's form, calls `starter.app`, and nothing more."""
