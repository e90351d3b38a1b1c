"""Starting, reading and correcting grids."""
