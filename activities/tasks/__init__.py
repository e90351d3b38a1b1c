"""What a workflow can ask for, and what it gets back. These values are what histories hold."""
