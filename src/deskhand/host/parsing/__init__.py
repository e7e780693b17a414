"""Keeping the parsers of untrusted files out of the process that holds the keys."""
