"""Computing the formulas of an xlsx file, and knowing which results to believe."""
