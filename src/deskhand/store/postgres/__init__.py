"""The shared store: a schema for each desk on a PostgreSQL server. Imported only where one is named."""
