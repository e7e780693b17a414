"""A work agent you can leave alone."""
