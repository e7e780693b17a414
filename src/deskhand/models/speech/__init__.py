"""Turning speech into timed text, on this computer or by a service."""
