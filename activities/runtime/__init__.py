"""What all steps share: recording, retrying, fallbacks, keys and telemetry."""
