"""What each command does: it calls `starter.app`, and prints what comes back."""
