"""The work of the commands for the team and its services."""
