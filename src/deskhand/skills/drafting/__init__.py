"""From what was done once, and what the user said, to a skill. Pure rules, with no model."""
