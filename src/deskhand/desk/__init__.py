"""Use cases, the runner, and the one place of wiring."""
