"""Recordings: keeping them, transcribing them, and waking the tasks that wait for them."""
