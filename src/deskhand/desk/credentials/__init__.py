"""Credentials: storing them, handing one to a step, and the key that seals them."""
