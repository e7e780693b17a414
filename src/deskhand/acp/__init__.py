"""The way in for editors: the Agent Client Protocol. It translates, and decides nothing."""
