"""Deskhand's entries in the menus of file managers."""
