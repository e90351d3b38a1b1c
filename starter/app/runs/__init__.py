"""Starting, following and inspecting runs."""
