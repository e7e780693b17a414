"""The HTTP API and the built app. It translates, and decides nothing."""
