"""Starting, following, steering and inspecting runs."""
