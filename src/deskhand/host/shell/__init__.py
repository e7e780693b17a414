"""Runs shell commands on this machine, in a sandbox or outside it."""
