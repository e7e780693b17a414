"""CSV and TSV: what a script must know about one before it reads it."""
