"""The values that cross boundaries between agents, processes and releases."""
