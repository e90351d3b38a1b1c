"""A grid's cells: finding their quotations, typing their values, and joining answers."""
