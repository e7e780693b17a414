"""The loop, its context and its prompts."""
