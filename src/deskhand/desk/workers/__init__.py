"""Several servers and workers on one PostgreSQL: who runs which turn."""
