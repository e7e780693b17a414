"""Jobs: making and changing them, and seeing their runs through."""
