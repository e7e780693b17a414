"""Comparing two versions of a file."""
