"""Events, effects, policy and task state. Nothing here does I/O."""
