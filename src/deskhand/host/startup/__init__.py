"""Starting Deskhand at login, by the means that each system has."""
