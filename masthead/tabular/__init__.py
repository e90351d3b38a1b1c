"""The tables of documents as typed data, to calculate over."""
