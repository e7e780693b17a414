"""Replaying a recorded skill. Like stated checks, what comes next follows from the task's state alone."""
