"""Tables, in CSV and TSV or on a sheet: what a script must know about one before it reads it."""
