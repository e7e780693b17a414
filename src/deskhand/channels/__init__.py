"""Chat services: an adapter for each, which translates and decides nothing."""
