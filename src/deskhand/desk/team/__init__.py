"""A task and its children."""
