"""The tools that the model calls, a module for each family."""
