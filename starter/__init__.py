"""The command line, its live progress, and the embedded services that it starts."""
