"""The tools of mail and calendar accounts. What speaks to a server is imported on first use."""
