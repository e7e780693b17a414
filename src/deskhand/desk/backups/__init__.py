"""A whole installation into one file, and out of it into either store."""
