"""The settings file, the folders Deskhand keeps, and keys."""
