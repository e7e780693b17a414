"""Telling the user what happened while they were not there."""
