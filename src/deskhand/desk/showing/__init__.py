"""From a demonstration or a finished task to a saved skill."""
