"""This machine: files, commands, the sandbox and checkpoints. Needs no database."""
