"""Phones and other browsers: pairing them, and what came from each."""
