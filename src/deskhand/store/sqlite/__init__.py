"""The embedded store: a file, with file locks and named pipes beside it."""
