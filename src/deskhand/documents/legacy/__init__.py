"""Old and foreign formats, which LibreOffice turns into those that have a reader."""
