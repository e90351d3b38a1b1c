"""One file a revision, named after it: `0001_knowledge.py` is revision "0001"."""
