"""What each run has done: its state, steps, calls, messages and reports."""
