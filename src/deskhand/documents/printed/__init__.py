"""Words that have only a position, as in a PDF or a scan, put back into lines, columns and tables."""
