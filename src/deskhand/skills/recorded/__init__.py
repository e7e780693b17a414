"""The SKILL.md of a recorded skill, in which each fact stands once."""
