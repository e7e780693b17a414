"""A task as the cards that the app shows."""
