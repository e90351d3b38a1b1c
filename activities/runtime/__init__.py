"""What every step stands on: recording, retrying, fallbacks, keys and telemetry."""
