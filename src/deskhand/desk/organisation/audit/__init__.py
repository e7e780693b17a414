"""What an auditor does across all desks."""
