"""Fetching pages and documents, and searching the web."""
