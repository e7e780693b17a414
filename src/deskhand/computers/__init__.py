"""The one interface to a place where things happen."""
