"""What a printed report holds, whatever its format."""
