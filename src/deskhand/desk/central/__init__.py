"""The organisation's policy: its file, and all that it bounds outside the gate."""
