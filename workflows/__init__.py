"""Temporal workflows. They are deterministic and do no I/O."""
