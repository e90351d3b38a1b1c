"""What workers share: caches, limits and the list of who is alive."""
