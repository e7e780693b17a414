"""Replaying recorded skills: from a request to its items, running them, and settling what is left."""
