"""Which passages are worth showing to a writer."""
