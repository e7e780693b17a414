"""Finding, parsing and keeping skills."""
