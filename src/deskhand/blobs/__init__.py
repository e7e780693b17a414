"""Contents kept by their hash."""
