"""Mail messages: eml, MHTML and Outlook's msg."""
