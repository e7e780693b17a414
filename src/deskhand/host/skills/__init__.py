"""The folders of skills on this machine."""
