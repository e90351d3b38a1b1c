"""What small models need, and strong ones do not."""
