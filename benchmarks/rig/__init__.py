"""The rig: a stand-in for the web, a search API and a model API, with a ledger and faults."""
