"""The gate that every call of every tool passes."""
