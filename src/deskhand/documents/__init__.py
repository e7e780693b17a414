"""Reading, editing and checking file formats. Works on open files, never on paths."""
