"""How each task is done, in files with the same names as in `activities.tasks`."""
